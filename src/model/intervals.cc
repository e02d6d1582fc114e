#include "model/intervals.h"

#include "base/fail.h"
#include "model/model_data.h"

namespace saltus {
namespace {

// Past the rows that were seen, the tails are taken to be exponential.
double quantile_at(std::span<const double> quantiles, double share) {
  const double gap = 1 / static_cast<double>(quantiles.size() + 1);
  const double tail = std::min(share, 1 - share);
  if (tail >= gap)
    return quantile_of(quantiles, std::clamp((share - gap) / (1 - 2 * gap), 0.0, 1.0));
  return (share < 0.5 ? quantiles.front() : quantiles.back()) * std::log(std::max(tail, 1e-17)) /
         std::log(gap);
}

}  // namespace

// The two tails are equal, unless the prediction would then fall outside.
Pair IntervalTarget::factors(double level) const {
  const auto negatives =
      static_cast<double>(std::ranges::lower_bound(quantiles, 0) - quantiles.begin());
  const double below = (negatives + 0.5) / static_cast<double>(quantiles.size() + 1);
  const double first = std::clamp((1 - level) / 2, below - level, below);
  return {std::min(quantile_at(quantiles, first), 0.0),
          std::max(quantile_at(quantiles, first + level), 0.0)};
}

void interval_inputs(std::span<const IntervalTarget> targets, const double* predictions,
                     std::span<const float> row, float* out) {
  for (const IntervalTarget& target : targets) *out++ = target.scale()(*predictions++);
  std::ranges::copy(row, out);
}

std::vector<Pair> interval_factors(const ModelData& model, double level) {
  if (!(level > 0 && level < 1))
    misuse("the level of an interval must be between 0 and 1, such as 0.9, and not {}.", level);
  if (model.target.has_classes())
    misuse("intervals are for a regression, and this model is {}. Use its probabilities.",
           name_of(model.target.task));
  if (!model.intervals) {
    misuse(
        "this model has no intervals. They come with {}, on enough rows to hold some out, and are "
        "lost in distilling or further training.",
        option("recipe", "fast, standard or best"));
  }
  std::vector<Pair> factors;
  for (const IntervalTarget& target : model.intervals->targets)
    factors.push_back(target.factors(level));
  return factors;
}

void lower_intervals(const ModelData& model, double level, Program& program) {
  op::Bound bound{.prediction = program.prediction, .factors = interval_factors(model, level)};
  const Intervals& intervals = *model.intervals;
  std::vector<op::Value> parts;
  for (const IntervalTarget& target : intervals.targets) {
    const Scale scale = target.scale();
    const op::Value number = program.add(op::Pick{program.prediction, parts.size()});
    bound.limits.push_back({target.low, target.high});
    parts.push_back(
        program.add(op::Standardise{number, scale.centre, scale.gain, scale.limit, false}));
  }
  if (intervals.row_inputs() > 0)
    parts.push_back(program.add(op::Slice{program.row, 0}, intervals.row_inputs()));
  const op::Value inputs = program.concatenate(parts);
  op::Mean mean;
  for (const Network& network : intervals.networks)
    mean.parts.push_back(program.add_network(network, inputs));
  bound.distances = program.add(mean, 2 * intervals.targets.size());
  for (const std::size_t side : {0, 1}) {
    bound.side = side;
    program.bounds.push_back(program.add(bound, intervals.targets.size()));
  }
}

}  // namespace saltus
