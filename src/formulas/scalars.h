// The scalar helpers of the formulas: an optimiser's step, robust scaling and linear pieces.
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

  static Rule of(const OptimizerSettings& settings) {
    return {settings.optimizer, settings.nesterov, static_cast<T>(settings.momentum),
            static_cast<T>(settings.beta2), static_cast<T>(settings.epsilon)};
  }

  /// The rule for one step on one block. `corrected_rate` comes from bias_corrected_rate.
  constexpr Rule at(const StepRates& rates, double corrected_rate, const BlockRates& block,
                    double penalty = 0) const {
    const bool is_decoupled = optimizer == Optimizer::adamw;
    const double decay = rates.decay * block.decay;
    Rule rule = *this;
    rule.rate = static_cast<T>(corrected_rate * block.rate);
    rule.l2 = static_cast<T>((is_decoupled ? 0 : decay) + penalty);
    rule.shrink = static_cast<T>(is_decoupled ? 1 - rates.rate * decay : 1);
    return rule;
  }
};

/// The rate at a step, counted from 1. Adam's moments start at zero, and so run low at first.
inline double bias_corrected_rate(const OptimizerSettings& settings, double rate,
                                  std::uint64_t step) {
  if (settings.optimizer != Optimizer::adam && settings.optimizer != Optimizer::adamw) return rate;
  const auto correction = [steps = static_cast<double>(step)](double decay) {
    return steps * (1 - decay) > 40 ? 1 : 1 - std::pow(decay, steps);  // e^-40 rounds away
  };
  return rate * std::sqrt(correction(settings.beta2)) / correction(settings.momentum);
}

inline BlockRates block_rates(const OptimizerSettings& settings, std::size_t index, Role role) {
  return settings.blocks.empty() ? BlockRates{1, role == Role::weight ? 1.0 : 0.0}
                                 : settings.blocks[index];
}

/// Robust scaling's soft limit, at ±3.
inline double squashed(double z) { return z / std::sqrt(1 + z * z / 9); }

/// Where a rank falls in the piecewise-linear embedding: `share` of the way along piece `below`.
template <class T>
struct LinearPiece {
  constexpr LinearPiece(T rank, int steps) {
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
