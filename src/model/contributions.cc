// A path leads from the typical row to the actual one and back, changing one column at a time and
// in the same order both ways. Each column is credited with the changes that it makes. That is
// exact for effects of pairs of columns, and the mean over orders is the Shapley value. The
// networks of an ensemble are alike, so each takes orders of its own, which gives many orders for
// the price of few.
#include "model/contributions.h"

#include <numeric>

#include "base/fail.h"
#include "model/column_groups.h"
#include "model/ensemble.h"

namespace saltus {
namespace {

constexpr std::size_t kRowsThroughNetworks =
    300;  // for each row that is explained, if one path each allows

double output_at(const Predictions& predictions, std::size_t row, std::size_t output) {
  return predictions.classes > 0 ? predictions.probabilities[row * predictions.classes + output]
                                 : predictions.value(row, output);
}

// One thread's table of rows that mix the typical row with an actual one. The typical row has
// training's average numbers, and no particular categories.
class Mixer {
 public:
  Mixer(const ModelData& model, std::span<const Column* const> actual)
      : model_(model),
        actual_(actual),
        capacity_(2 * std::min(actual.size(), kMostGroups) + 1),
        numbers_(capacity_ * actual.size(), NAN),
        table_(blank_table()) {
    for (const std::size_t c : model.schema.inputs())
      typical_.push_back(model.schema.columns[c].typical);
  }

  // The outputs of one network, or of all, on so many rows. A cell is that of the actual `row`
  // where `is_actual(mixture, column)`.
  template <class Test>
  const Predictions& predict(std::optional<std::size_t> network, std::size_t row, std::size_t count,
                             const Test& is_actual) {
    for (std::size_t c = 0; c < actual_.size(); ++c) {
      const Column& own = *actual_[c];
      if (own.kind == Kind::category) {
        const auto unknown = static_cast<std::int32_t>(own.categories.size());
        for (std::size_t r = 0; r < count; ++r)
          table_.columns[c].codes[r] = is_actual(r, c) ? own.codes[row] : unknown;
      } else {
        const double cell = own.numbers[row];
        for (std::size_t r = 0; r < count; ++r)
          numbers_[c * capacity_ + r] = is_actual(r, c) ? cell : typical_[c];
      }
    }
    runner_.predict(encoder_, 0, count, model_.target.threshold, predictions_, network);
    return predictions_;
  }

 private:
  Table blank_table() const {
    Table table = empty_inputs(model_.schema);
    table.rows = capacity_;
    for (std::size_t c = 0; c < actual_.size(); ++c) {
      Column& column = table.columns[c];
      if (column.kind == Kind::category) {
        const std::string unknown = column.categories.back();
        column.categories = actual_[c]->categories;
        column.categories.push_back(unknown);
        column.codes.assign(capacity_, -1);
      } else {
        column.numbers = {&numbers_[c * capacity_], capacity_, 1};
      }
    }
    return table;
  }

  const ModelData& model_;
  std::span<const Column* const> actual_;
  std::size_t capacity_;
  std::vector<double> numbers_;  // [columns, capacity]
  Table table_;
  std::vector<double> typical_;
  Binding binding_{model_.schema, table_};
  BoundEncoder encoder_{model_.encoder, binding_};
  BlockPredictor runner_{model_, model_.predictors, capacity_};
  Predictions predictions_ = blank_predictions(model_.target, capacity_);
};

// Adds the mean over the paths to `shares`, which has one for each column.
void add_paths(Mixer& mixer, std::size_t networks, std::size_t row, std::size_t output,
               std::span<double> shares) {
  Workers alone(1);
  const auto groups =
      group_columns(shares.size(), alone, [&](auto first, auto end, auto /*thread*/) {
        if (shares.size() <= kMostGroups) return 0.0;
        const Predictions& ends = mixer.predict(
            0, row, 2, [&](auto r, auto c) { return r == 1 || c < first || c >= end; });
        return output_at(ends, 1, output) - output_at(ends, 0, output);
      });
  const std::size_t steps = groups.size();
  const std::size_t paths =
      networks * std::max<std::size_t>(kRowsThroughNetworks / (2 * steps * networks), 1);
  RowList order = all_rows(steps);
  RowList step_of(shares.size());
  Random random(0);
  for (std::size_t path = 0; path < paths; ++path) {
    random.shuffle(order);
    for (std::uint32_t step = 0; step < steps; ++step)
      std::fill(step_of.begin() + groups[order[step]].first,
                step_of.begin() + groups[order[step]].end, step);
    // The path's last row is its first again.
    const Predictions& along = mixer.predict(path % networks, row, 2 * steps, [&](auto r, auto c) {
      return step_of[c] < r && r <= step_of[c] + steps;
    });
    const auto at = [&](std::size_t r) { return output_at(along, r % (2 * steps), output); };
    for (std::size_t c = 0; c < shares.size(); ++c) {
      const std::size_t step = step_of[c];
      ColumnGroup group = groups[order[step]];
      group.effect = at(step + 1) - at(step) + at(step + steps) - at(step + steps + 1);
      shares[c] += group.effect_of_each() / static_cast<double>(2 * paths);
    }
  }
}

// Rounding, and a floor that holds for the networks' mean and not for each, leave a remainder.
void add_up_to(double total, std::span<double> shares) {
  const double remainder = total - std::reduce(shares.begin(), shares.end());
  double size = 0;
  for (const double share : shares) size += std::abs(share);
  for (double& share : shares) share += size > 0 ? remainder * std::abs(share) / size : 0;
}

}  // namespace

void check_target(const Target& target, std::size_t position) {
  if (position >= target.columns.size())
    misuse("the model has only {}.", counted(target.columns.size(), "target"));
}

std::size_t explained_output(const Target& plan, const Predictions& predictions, std::size_t row,
                             std::size_t target) {
  if (plan.task == Task::multiclass) return static_cast<std::size_t>(predictions.value(row));
  return plan.task == Task::binary ? plan.positive : target;
}

std::vector<double> contributions_of(const ModelData& model, Binding& binding,
                                     const Predictions& predictions, std::size_t target,
                                     const PredictOptions& options) {
  check_target(model.target, target);
  if (predictions.rows == 0) return {};
  std::vector<const Column*> actual;
  for (const std::size_t c : model.schema.inputs()) actual.push_back(&binding.column(c));
  const std::size_t width = actual.size() + 1;
  std::vector<double> all(predictions.rows * width);
  Workers workers(std::min(thread_count(options.threads), predictions.rows));
  std::vector<std::unique_ptr<Mixer>> mixers(workers.threads());
  mixers[0] = std::make_unique<Mixer>(model, actual);
  const Predictions typical =
      mixers[0]->predict(std::nullopt, 0, 1, [](auto /*row*/, auto /*column*/) { return false; });
  workers.for_each(predictions.rows, [&](std::size_t row, std::size_t part) {
    if (part == 0 && options.interrupted && options.interrupted()) throw Interrupted();
    if (!mixers[part]) mixers[part] = std::make_unique<Mixer>(model, actual);
    const std::size_t output = explained_output(model.target, predictions, row, target);
    const auto shares = std::span(all).subspan(row * width, actual.size());
    const double base = all[row * width + actual.size()] = output_at(typical, 0, output);
    add_paths(*mixers[part], model.networks.size(), row, output, shares);
    add_up_to(output_at(predictions, row, output) - base, shares);
  });
  return all;
}

std::vector<double> Model::contributions(const Table& table, std::size_t target,
                                         const PredictOptions& options) const {
  Binding binding(data_->schema, table);
  return contributions_of(*data_, binding, predict(table, options), target, options);
}

}  // namespace saltus
