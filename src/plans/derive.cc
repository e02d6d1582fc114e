#include "plans/derive.h"

#include <algorithm>

#include "base/text.h"
#include "features/interactions.h"
#include "features/kinds.h"
#include "plans/tally.h"
#include "table/columns.h"
#include "train/recipes.h"

namespace saltus {
namespace {

constexpr std::size_t kMostResidualRows = 50'000;
constexpr std::size_t kMostTexts = 16;
constexpr std::size_t kMostCodes = 32;
// Takes each column's mean on the rows from it, and returns the means.
std::vector<float> centre(std::vector<float>& values, std::size_t width, RowSpan rows) {
  std::vector<float> means(width);
  for (std::size_t s = 0; s < width; ++s) {
    double total = 0;
    for (const std::uint32_t row : rows) total += values[row * width + s];
    means[s] = static_cast<float>(total / static_cast<double>(rows.size()));
    for (const std::uint32_t row : rows) values[row * width + s] -= means[s];
  }
  return means;
}

class Deriver {
 public:
  Deriver(const Problem& base, const Table& table, Workers& workers)
      : base_(base), table_(table), workers_(workers), model_(base.model) {
    for (const auto& feature : model_.encoder.features) {
      const std::size_t c = feature->columns[0];
      // An input that was derived from a monotone column could go either way with it.
      const SchemaColumn& column = model_.schema.columns[c];
      if (c < table.columns.size() && !column.is_text && column.direction == 0)
        inputs_.push_back(c);
    }
    for (const Fold& fold :
         std::span(base.folds).first(model_.settings.has_folds() ? base.folds.size() : 1)) {
      std::ranges::copy_if(fold.validation, std::back_inserter(views_.emplace_back()),
                           [&](std::size_t row) { return row < table.rows; });
    }
    if (!base.final_folds.empty()) views_.emplace_back();
  }

  std::optional<Problem> run(const TrainOptions& given, std::span<const Trained> networks) {
    const CrossFit cross = cross_fit();
    const Residuals residuals = residuals_of(networks);
    tallies_ = tally_others(base_, table_, inputs_, signals_, centres_, given);
    Features features = with_rare_categories();
    add_columns(cross, residuals);
    add_texts(cross, residuals);
    std::erase_if(derived_, [](const Derived& one) { return one.feature == nullptr; });
    // Those that differ by view come last, so that their inputs are adjacent.
    std::stable_partition(derived_.begin(), derived_.end(),
                          [](const Derived& one) { return one.inputs.empty(); });
    if (derived_.empty()) return std::nullopt;
    for (const Derived& one : derived_) {
      features.push_back(one.feature);
      model_.summary.derived.push_back(one.feature->derivation(model_.schema));
    }
    model_.encoder = {features, model_.encoder.scaling, model_.schema};
    Problem result(static_cast<const ProblemLayout&>(base_));
    result.model = std::move(model_);
    result.load(table_, given, workers_);
    add_views(result);
    return result;
  }

 private:
  bool is_used(std::size_t row) const {
    return base_.data.weights.empty() || base_.data.weights[row] > 0;
  }

  float target(const Signal& signal, std::size_t row) const {
    return signal.target(model_.target, base_.data.targets, row);
  }

  CrossFit cross_fit() {
    constexpr std::size_t kFolds = CrossFit::kInnerFolds;
    const RowList& rows = base_.splitting.rows;
    std::vector<int> inner(table_.rows, CrossFit::kUnused);
    for (std::size_t r = 0; r < rows.size(); ++r)
      inner[rows[r]] = static_cast<int>(r * kFolds / rows.size());
    if (base_.splitting.split != Split::ordered) {
      // The members' own folds need the fewest fits, if there are enough of them.
      const bool has_own = views_.size() >= kFolds || !can_fold(base_.splitting, kFolds);
      for (const Fold& fold : has_own ? base_.folds : make_folds_again(kFolds)) {
        for (const std::uint32_t row : fold.validation) {
          if (row < table_.rows) inner[row] = static_cast<int>(fold.member % kFolds);
        }
      }
    }
    std::vector<float> values(table_.rows * signals_.size());
    for (const std::uint32_t row : rows) {
      if (!is_used(row)) inner[row] = CrossFit::kUnused;
      for (std::size_t at = row * signals_.size(); const Signal& s : signals_)
        values[at++] = s.scaled(target(s, row) - s.moments.mean);
    }
    centres_ = centre(values, signals_.size(), rows);
    return {inner, views_, std::move(values)};
  }

  std::vector<Fold> make_folds_again(std::size_t count) const {
    Splitting splitting = base_.splitting;
    splitting.random = splitting.random.fork(1);
    return make_folds(splitting, count);
  }

  // Out of fold; or else on the training rows, so that the validation rows choose nothing. The rows
  // come in a random order, so that the first of them are a fair sample.
  Residuals residuals_of(std::span<const Trained> networks) {
    const std::size_t outputs = model_.target.outputs();
    const bool has_folds = model_.settings.has_folds();
    Residuals all;
    for (const auto& [shape, member] : networks.first(has_folds ? networks.size() : 1)) {
      const Fold& fold = base_.folds[member->fold];
      const RowList rows = has_folds ? fold.scored_rows(outputs)
                                     : thinned(fold.training, 2'000'000 / (outputs + 40));
      const std::vector<float> predicted =
          has_folds ? member->outputs
                    : outputs_on(model_.settings.device, *shape, member->kept,
                                 base_.data.examples(), rows, workers_);
      for (std::size_t r = 0; r < rows.size(); ++r) {
        if (!is_used(rows[r])) continue;
        all.rows.push_back(rows[r]);
        for (const Signal& s : signals_)
          all.values.push_back(s.scaled(target(s, rows[r]) - predicted[r * outputs + s.output]));
      }
    }
    const RowList some = some_of(all_rows(all.rows.size()), kMostResidualRows);
    centre(all.values, signals_.size(), some);
    return {take_rows(all.rows, 1, some), take_rows(all.values, signals_.size(), some)};
  }

  // The model's features, after the schema has been given every category that a group can use.
  Features with_rare_categories() {
    Features features = model_.encoder.features;
    for (auto& feature : features) {
      const std::size_t c = feature->columns[0];
      if (c >= table_.columns.size() || feature->kind() != kCategoryKind.name) continue;
      const Names elsewhere = tallies_.contains(c) ? tallies_.at(c).repeated() : Names();
      const ColumnSample sample(table_, table_.columns[c], base_.encoded_rows());
      const auto wider = kCategoryKind.fit(
          {c, table_.columns[c], sample, settings_, model_.schema.columns[c], elsewhere});
      wider->columns = {c};
      feature = wider;
    }
    return features;
  }

  void add_columns(const CrossFit& cross, const Residuals& residuals) {
    if (residuals.rows.empty()) return;
    Binding binding(model_.schema, table_);
    const std::vector<BoundColumn> columns = bind_columns(binding);
    const RowBlock all{columns, 0, table_.rows, 0};
    std::vector<Interaction> found = find_interactions(all, inputs_, residuals, workers_);
    // A network half memorises many-valued codes, which hides their joint effects from its
    // residuals. So their groups are judged by the signals themselves.
    ColumnList codes;
    std::ranges::copy_if(inputs_, std::back_inserter(codes), [&](std::size_t c) {
      return model_.schema.columns[c].categories.size() > 8;
    });
    codes.resize(std::min(codes.size(), kMostCodes));
    Residuals signals{residuals.rows, {}};
    for (const std::uint32_t row : signals.rows)
      append(signals.values, std::span(cross.signals(row), cross.width()));
    std::vector<Interaction> more = find_interactions(all, codes, signals, workers_);
    for (const std::size_t c : codes) more.push_back({{c}});
    for (const Interaction& one : more) {
      if (std::ranges::count(found, one.columns, &Interaction::columns) == 0) found.push_back(one);
    }
    derived_.resize(found.size());
    workers_.for_each(found.size(), [&](std::size_t i, std::size_t /*part*/) {
      const auto& [own, sign] = found[i];
      const bool has_tally = own.size() == 1 && tallies_.contains(own[0]);
      const auto tally = has_tally
                             ? tallies_.at(own[0]).by_code(model_.schema.columns[own[0]].categories)
                             : std::vector<float>();
      derived_[i] = sign == 0 ? fit_group(all, own, cross, tally)
                              : fit_arithmetic(all, own, sign, base_.encoded_rows(), settings_);
    });
  }

  // Whether a text's scores go with the residuals, by more than chance would.
  bool explains(const Derived& text, const CrossFit& cross, const Residuals& residuals) const {
    std::vector<std::size_t> view(cross.rows());
    for (std::size_t v = 0; v < views_.size(); ++v) {
      for (const std::uint32_t row : views_[v]) view[row] = v;
    }
    const std::size_t width = cross.width();
    double total = 0;
    double variance = 0;
    for (std::size_t i = 0; i < residuals.values.size(); ++i) {
      const std::size_t row = residuals.rows[i / width];
      const double product =
          residuals.values[i] *
          text.inputs[(view[row] * cross.rows() + row) * (width + 1) + i % width];
      total += product;
      variance += product * product;
    }
    return total > 3.5 * std::sqrt(variance);
  }

  void add_texts(const CrossFit& cross, const Residuals& residuals) {
    for (std::size_t tried = 0; const std::size_t c : base_.candidates) {
      const bool is_asked = std::ranges::count(base_.texts, c) > 0;
      if (c >= table_.columns.size() ||
          (!is_asked && (!looks_like_text(table_.columns[c]) || tried++ >= kMostTexts)))
        continue;
      Derived text = fit_text(table_.columns[c], c, cross, workers_);
      if (text.feature == nullptr || !(is_asked || explains(text, cross, residuals))) continue;
      SchemaColumn& column = model_.schema.columns[c];
      std::tie(column.kind, column.is_text) = std::pair(Kind::category, true);
      std::erase_if(model_.summary.ignored,
                    [&](const ColumnReport& one) { return one.name == column.name; });
      derived_.push_back(std::move(text));
    }
  }

  // Moves the inputs that use the target into the dataset. Any rows of a validation table keep the
  // fit on all the training rows.
  void add_views(Problem& problem) {
    const Encoder& encoder = problem.model.encoder;
    Dataset& data = problem.data;
    Views& views = data.views;
    const auto width_of = [&](const Derived& one) {
      return one.inputs.size() / views_.size() / table_.rows;
    };
    for (std::size_t f = encoder.features.size() - derived_.size(); Derived & one : derived_) {
      views.width += width_of(one);
      if (!one.other_inputs.empty())
        problem.other_inputs.push_back({one.feature->columns[0], encoder.starts[f].direct,
                                        width_of(one), std::move(one.other_inputs)});
      ++f;
    }
    views.first = encoder.starts[0].ranks - views.width;
    views.values.resize(views_.size() * data.rows * views.width);
    for (std::size_t i = 0; i < views_.size() * data.rows && views.width > 0; ++i) {
      const auto [view, row] = std::pair(i / data.rows, i % data.rows);
      float* out = &views.values[i * views.width];
      if (row >= table_.rows) {
        std::copy_n(&data.inputs[row * encoder.width() + views.first], views.width, out);
        continue;
      }
      for (const Derived& one : derived_)
        out = std::copy_n(one.inputs.data() + (view * table_.rows + row) * width_of(one),
                          width_of(one), out);
    }
    for (Fold& fold : problem.folds)
      fold.view = problem.model.settings.has_folds() ? fold.member : 0;
    for (Fold& fold : problem.final_folds) fold.view = views_.size() - 1;
  }

  const Problem& base_;
  const Table& table_;
  Workers& workers_;
  ModelData model_;
  FeatureSettings settings_{model_.settings.scaling,
                            knots_for(model_.settings, model_.summary.rows), false, true};
  std::vector<Signal> signals_ = signals_of(base_);
  std::vector<float> centres_;  // of the signals
  std::map<std::size_t, Tally> tallies_;
  std::vector<RowList> views_;
  ColumnList inputs_;
  std::vector<Derived> derived_;
};

}  // namespace

std::optional<Problem> with_derived_inputs(const Problem& problem, const Table& table,
                                           const TrainOptions& given,
                                           std::span<const Trained> networks, Workers& workers) {
  return Deriver(problem, table, workers).run(given, networks);
}

}  // namespace saltus
