// Prediction intervals. Small networks say how far below and above its prediction a row's target
// may lie. Held-out rows say by what factor those distances must be multiplied to reach a given
// level.
#pragma once

#include "features/scale.h"
#include "network/network.h"
#include "saltus/results.h"

namespace saltus {

struct IntervalTarget {
  /// The factors of the distances below and above. They leave the prediction inside the interval.
  Pair factors(double level) const;
  /// As an input of the networks.
  Scale scale() const { return {Scaling::standard, centre, gain}; }

  double centre = 0, gain = 1;
  /// No interval goes past these.
  double low = std::numeric_limits<double>::lowest(), high = std::numeric_limits<double>::max();
  /// Of each held-out row's residual over its distance on that side. Of n, quantile i is at the
  /// share (i + 1) / (n + 1).
  std::vector<double> quantiles{};
};

struct Intervals {
  /// The inputs of a model's row that the networks take, which are all but the codes.
  std::size_t row_inputs() const { return networks[0].shape.inputs - targets.size(); }

  std::vector<IntervalTarget> targets{};
  /// Each takes the scaled predictions and then the row, and gives each target's distance below and
  /// above. Their outputs are averaged.
  std::vector<Network> networks{};
};

/// Writes one row of the networks' inputs.
void interval_inputs(std::span<const IntervalTarget> targets, const double* predictions,
                     std::span<const float> row, float* out);

struct ModelData;
struct Program;

/// Each target's factors. Throws for a level that is out of range, or a model without intervals.
std::vector<Pair> interval_factors(const ModelData& model, double level);

/// Adds the operations that give the bounds of the program's prediction.
void lower_intervals(const ModelData& model, double level, Program& program);

}  // namespace saltus
