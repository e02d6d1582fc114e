#include "plans/fit_intervals.h"

#include "base/text.h"

namespace saltus {
namespace {

constexpr std::size_t kMembers = 4;
constexpr std::size_t kLeastRows = 2 * kMembers;
constexpr std::size_t kMostRows = 20'000;
constexpr std::size_t kMostQuantiles = 999;

// The networks learn the distances of a 90% interval, and other levels are multiples of those.
Settings settings_for(const Settings& main, std::size_t rows) {
  const double steps = main.recipe == Recipe::fast ? 200 : 500;
  Settings s{.init = Init::data,
             .loss = Loss::quantile,
             .quantile = 0.95,
             .optimizer = Optimizer::adamw,
             .learning_rate = 0.006,
             .beta2 = 0.95,
             .schedule = Schedule::one_cycle,
             .weight_decay = 0.3,
             .dropout = 0.1,
             .batch_size = rows < 4000 ? 64 : 128,
             .patience = 0,
             .validation = 1.0 / kMembers,
             .seed = main.seed};
  s.epochs = static_cast<int>(
      std::ceil(std::min(steps * s.batch_size / (0.75 * static_cast<double>(rows)), 40.0)));
  return s;
}

// An end of the targets' range that many rows share, such as a cost of 0 or the top rating.
std::optional<double> shared_end(const std::vector<double>& actuals, double end) {
  const auto count = static_cast<std::size_t>(std::ranges::count(actuals, end));
  return count >= 5 && 50 * count >= actuals.size() ? std::optional(end) : std::nullopt;
}

class IntervalFitter {
 public:
  IntervalFitter(const Problem& problem, const HeldOut& held_out, RowSpan chosen)
      : problem_(problem),
        rows_(take_rows(held_out.rows, 1, chosen)),
        known_(problem.data.targets_of(rows_)),
        predicted_(decode(problem.model.target, take_rows(held_out.outputs, targets_, chosen),
                          known_.exposures)
                       .values),
        data_{.rows = rows_.size(),
              .inputs = std::vector<float>(rows_.size() * width_),
              .targets = std::vector<float>(rows_.size() * 2 * targets_)} {
    for (std::size_t t = 0; t < targets_; ++t) add_target(t);
    for (std::size_t r = 0; r < rows_.size(); ++r) {
      const std::vector<float> row =
          problem.data.examples(held_out.views[chosen[r]])
              .inputs.take(problem.model.encoder.width(), {&rows_[r], 1});
      interval_inputs(result_.targets, &predicted_[r * targets_],
                      std::span(row).first(width_ - targets_), &data_.inputs[r * width_]);
    }
  }

  std::optional<Intervals> fit(Runner& runner) {
    const std::vector<Fold> folds = make_folds(splitting(), kMembers);
    const Layer hidden = hidden_layer(32, Activation::relu);
    const Shape shape{width_, {hidden, hidden, {2 * targets_, Activation::softplus}}};
    const FitState trained = runner.run_quietly(
        Fit{0, settings_for(problem_.model.settings, rows_.size()), shape, &data_, folds});
    for (const MemberState& member : trained.members)
      result_.networks.push_back({shape, member.kept});
    for (std::size_t t = 0; t < targets_; ++t) {
      if (!calibrate(t, folds, trained.members)) return std::nullopt;
    }
    return result_;
  }

 private:
  // Sets the target's scaling, its limits and the distances to learn.
  void add_target(std::size_t t) {
    std::vector<double> actuals;
    std::vector<double> predictions;
    double unit = 0;  // of the distances, in which the networks' first outputs are about right
    for (std::size_t i = t; i < predicted_.size(); i += targets_) {
      predictions.push_back(predicted_[i]);
      if (std::isnan(known_.labels[i])) continue;
      actuals.push_back(known_.labels[i]);
      unit += 3 * std::abs(known_.labels[i] - predicted_[i]) / static_cast<double>(rows_.size());
    }
    units_.push_back(unit);
    const auto [centre, deviation] = moments_of(predictions);
    // The prediction says more than any one other input, so it gets twice their spread.
    IntervalTarget& target = result_.targets.emplace_back(
        IntervalTarget{centre, deviation > 1e-300 ? 2 / deviation : 0});
    if (actuals.empty()) return;
    const auto low = shared_end(actuals, std::ranges::min(actuals));
    const auto high = shared_end(actuals, std::ranges::max(actuals));
    target.low = low.value_or(problem_.model.target.columns[t].floor.value_or(target.low));
    target.high = high.value_or(target.high);
    for (std::size_t i = t; i < predicted_.size(); i += targets_) {
      // A row at a shared end counts as lying beyond it. An interval that should reach the end then
      // passes it and is cut there, where it would otherwise stop just short.
      const double actual = known_.labels[i];
      const double beyond = actual == low ? -0.3 : actual == high ? 0.3 : 0;
      const double residual = (actual - predicted_[i]) / std::max(unit, 1e-300) + beyond;
      data_.targets[2 * i] = static_cast<float>(-residual);
      data_.targets[2 * i + 1] = static_cast<float>(residual);
    }
  }

  // Rows that the model's folds kept together stay together, as do the periods of a series.
  Splitting splitting() const {
    const Splitting& whole = problem_.splitting;
    Splitting own{Split::grouped, all_rows(rows_.size()), all_rows(rows_.size()), whole.random};
    for (std::size_t r = 0; r < rows_.size(); ++r) {
      if (whole.split == Split::ordered) own.keys[r] = r * 2 * kMembers / rows_.size();
      if (whole.split == Split::grouped && rows_[r] < whole.keys.size())
        own.keys[r] = whole.keys[rows_[r]];
    }
    if (!can_fold(own, kMembers)) own.keys = own.rows;
    return own;
  }

  // Each row is measured by the network that did not train on it.
  bool calibrate(std::size_t t, std::span<const Fold> folds, std::span<const MemberState> members) {
    std::vector<double> ratios;
    for (const MemberState& member : members) {
      for (std::size_t at = 2 * t;
           const std::size_t row : folds[member.fold].scored_rows(2 * targets_)) {
        const double residual = data_.targets[2 * (row * targets_ + t) + 1];
        const double distance = std::max(member.outputs[at + (residual < 0 ? 0 : 1)], 1e-6F);
        if (!std::isnan(residual)) ratios.push_back(units_[t] * residual / distance);
        at += 2 * targets_;
      }
    }
    if (ratios.size() < kLeastRows || !all_finite(ratios)) return false;
    std::ranges::sort(ratios);
    const std::size_t count = std::min(ratios.size(), kMostQuantiles);
    for (std::size_t i = 1; i <= count; ++i)
      result_.targets[t].quantiles.push_back(ratios[i * (ratios.size() + 1) / (count + 1) - 1]);
    return true;
  }

  const Problem& problem_;
  std::size_t targets_ = problem_.model.target.outputs();
  std::size_t width_ = targets_ + problem_.model.encoder.starts[0].codes;
  RowList rows_;  // of the problem's Dataset
  Dataset known_;
  std::vector<double> predicted_;  // [rows, targets]
  Dataset data_;
  std::vector<double> units_;
  Intervals result_;
};

}  // namespace

std::optional<Intervals> fit_intervals(const Problem& problem, const HeldOut& held_out,
                                       Runner& runner) {
  RowList chosen = all_rows(held_out.rows.size());
  const std::vector<float>& weights = problem.data.weights;
  std::erase_if(chosen,
                [&](std::size_t r) { return !weights.empty() && weights[held_out.rows[r]] == 0; });
  if (chosen.size() < kLeastRows) return std::nullopt;
  return IntervalFitter(problem, held_out, thinned(chosen, kMostRows)).fit(runner);
}

}  // namespace saltus
