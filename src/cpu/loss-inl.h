// The losses of a block of rows, and their gradient. A vector holds one output of several rows.
#if defined(SALTUS_CPU_LOSS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SALTUS_CPU_LOSS_INL_H
#undef SALTUS_CPU_LOSS_INL_H
#else
#define SALTUS_CPU_LOSS_INL_H
#endif

#include "cpu/units-inl.h"

HWY_BEFORE_NAMESPACE();
namespace saltus::cpu::HWY_NAMESPACE {

// Each function below takes one vector of rows, stores the gradient by the preactivations times
// `weight` over those preactivations, and returns the rows' losses.

template <class T>
HWY_INLINE Vec<T> independent_loss(const Head<T>& head, const Objective& objective,
                                   std::size_t column, Vec<T> weight) {
  const Units<T>& u = head.units;
  Vec<T> loss = splat(T{0});
  for (std::size_t i = column; i < u.extent.rows * u.stride; i += u.stride) {
    const Point<Vec<T>> part =
        output_loss(objective, load(u.preactivations + i),
                    {load(u.values + i), load(u.derivatives + i)}, load(head.targets + i));
    loss += part.value;
    store(part.slope * weight, u.preactivations + i);
  }
  return loss;
}

template <class T>
HWY_INLINE Vec<T> softmax_cross_entropy(const Head<T>& head, const Objective& objective,
                                        std::size_t column, Vec<T> weight) {
  const Units<T>& u = head.units;
  const auto [largest, total] = softmax_at(u, column);
  const Vec<T> label = load(head.targets + column);
  Vec<T> loss = hn::Log(Tag<T>(), total);
  for (std::size_t output = 0; output < u.extent.rows; ++output) {
    const std::size_t i = output * u.stride + column;
    const Vec<T> target =
        class_target(label, splat(static_cast<T>(output)), objective.label_smoothing,
                     static_cast<double>(u.extent.rows));
    loss = hn::MulAdd(target, largest - load(u.preactivations + i), loss);
    store((load(u.values + i) - target) * weight, u.preactivations + i);
  }
  return loss;
}

template <class T>
HWY_INLINE Vec<T> softmax_distance(const Head<T>& head, const Objective& objective,
                                   std::size_t column, Vec<T> weight) {
  const Units<T>& u = head.units;
  softmax_at(u, column);
  const Vec<T> label = load(head.targets + column);
  Vec<T> loss = splat(T{0});
  Vec<T> mean_slope = splat(T{0});
  for (std::size_t output = 0; output < u.extent.rows; ++output) {
    const std::size_t i = output * u.stride + column;
    const Vec<T> target = class_target(label, splat(static_cast<T>(output)), 0, 1);
    const Point<Vec<T>> part = distance(objective, load(u.values + i), target);
    loss += poisoned(part.value, load(u.preactivations + i));
    mean_slope = hn::MulAdd(part.slope, load(u.values + i), mean_slope);
    store(part.slope, u.derivatives + i);
  }
  for (std::size_t i = column; i < u.extent.rows * u.stride; i += u.stride) {
    store(load(u.values + i) * (load(u.derivatives + i) - mean_slope) * weight,
          u.preactivations + i);
  }
  return loss;
}

template <class T>
double loss(const Head<T>& head, const Objective& objective, T scale) {
  const bool is_softmax = head.activation == Activation::softmax;
  const bool from_sums = works_from_sums(objective.loss);
  if (!is_softmax && !from_sums) activate(head.activation, head.leaky_slope, head.units);
  Vec<T> total = splat(T{0});
  for (std::size_t column = 0; column < head.units.extent.columns; column += kLanes<T>) {
    const Vec<T> weight = load(head.weights + column);
    const Vec<T> scaled = weight * splat(scale);
    const Vec<T> losses = !is_softmax ? independent_loss(head, objective, column, scaled)
                          : from_sums ? softmax_cross_entropy(head, objective, column, scaled)
                                      : softmax_distance(head, objective, column, scaled);
    total += hn::IfThenElseZero(weight > splat(T{0}), weight * losses);
  }
  return sum_of_lanes(total);
}

}  // namespace saltus::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
