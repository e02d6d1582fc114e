// What the formulas need beside their vectors: an optimiser's settings, a number's limit and a
// rank's step.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "engine.h"

namespace saltus {

/// One step of an optimiser on one block of parameters.
template <class T>
struct Rule {
  Optimizer optimizer = Optimizer::sgd;
  bool nesterov = false;
  T momentum = 0;
  T beta2 = 0;
  T epsilon = 0;
  T rate = 0;
  T gradient_scale = 1;
  T l2 = 0;      // this times a parameter joins its gradient
  T shrink = 1;  // this multiplies a parameter before the step

  static Rule of(const Descent& descent) {
    return {descent.optimizer, descent.nesterov, static_cast<T>(descent.momentum),
            static_cast<T>(descent.beta2), static_cast<T>(descent.epsilon)};
  }

  /// `warmed_rate` is the pace's, from warm_rate.
  constexpr Rule at(const Pace& pace, double warmed_rate, const BlockPace& block,
                    double penalty = 0) const {
    const bool is_decoupled = optimizer == Optimizer::adamw;
    const double decay = pace.decay * block.decay;
    Rule rule = *this;
    rule.rate = static_cast<T>(warmed_rate * block.rate);
    rule.l2 = static_cast<T>((is_decoupled ? 0 : decay) + penalty);
    rule.shrink = static_cast<T>(is_decoupled ? 1 - pace.rate * decay : 1);
    return rule;
  }
};

/// The rate at a step, counted from 1. Adam's moments start at zero, and so run low at first.
inline double warm_rate(const Descent& descent, double rate, std::uint64_t step) {
  if (descent.optimizer != Optimizer::adam && descent.optimizer != Optimizer::adamw) return rate;
  const auto warmth = [steps = static_cast<double>(step)](double decay) {
    return steps * (1 - decay) > 40 ? 1 : 1 - std::pow(decay, steps);  // e^-40 rounds away
  };
  return rate * std::sqrt(warmth(descent.beta2)) / warmth(descent.momentum);
}

inline BlockPace block_pace(const Descent& descent, std::size_t index, Role role) {
  return descent.blocks.empty() ? BlockPace{1, role == Role::weight ? 1.0 : 0.0}
                                : descent.blocks[index];
}

/// Robust scaling's soft limit, at ±3.
inline double squashed(double z) { return z / std::sqrt(1 + z * z / 9); }

/// A rank lies `share` of the way from the Embedding's step `below` to the next.
template <class T>
struct StepPlace {
  constexpr StepPlace(T rank, int steps) {
    const auto last = static_cast<T>(steps);
    const T scaled = rank * (static_cast<T>(0.5 / Embedding::kRankLimit) * last) + last / 2;
    const T place = std::max(T{0}, std::min(scaled, last));  // 0 for NaN
    below = std::min(static_cast<int>(place), steps - 1);
    share = place - static_cast<T>(below);
  }

  int below = 0;
  T share = 0;
};

}  // namespace saltus
