// What derived inputs are fitted to predict.
#pragma once

#include "plans/problem.h"

namespace saltus {

/// The target of one of the network's outputs, standardised. One that is missing counts as the
/// mean.
struct Signal {
  Signal(const Problem& problem, std::size_t which);

  /// `targets` is as in Examples.
  float target(const Target& plan, std::span<const float> targets, std::size_t row) const {
    if (plan.task != Task::multiclass) return targets[row * plan.outputs() + output];
    return targets[row] == static_cast<float>(output) ? 1 : 0;
  }
  /// A difference between targets, in deviations, and held within a few of them.
  float scaled(double gap) const;

  std::size_t output;
  Moments moments;
};

/// Those of the few outputs that vary most.
std::vector<Signal> signals_of(const Problem& problem);

}  // namespace saltus
