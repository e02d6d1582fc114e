// Each loss and its gradient. A vector holds one output of several rows.
#if defined(SALTUS_CPU_LOSS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SALTUS_CPU_LOSS_INL_H
#undef SALTUS_CPU_LOSS_INL_H
#else
#define SALTUS_CPU_LOSS_INL_H
#endif

#include "cpu/units-inl.h"

HWY_BEFORE_NAMESPACE();
namespace saltus::cpu::HWY_NAMESPACE {

/// A loss on the output's value, and its derivative by that value.
template <class V>
HWY_INLINE Point<V> distance(const Objective& objective, V output, V target) {
  const V error = output - target;
  if (objective.loss == Loss::squared) return {like(error, 0.5) * error * error, error};
  if (objective.loss == Loss::huber) {
    const V slope = clamp(error, -objective.huber_delta, objective.huber_delta);
    return {slope * hn::NegMulAdd(like(error, 0.5), slope, error), slope};
  }
  const bool is_even = objective.loss == Loss::absolute;
  const V over = like(error, is_even ? 1 : 1 - objective.quantile);
  const V under = like(error, is_even ? -1 : -objective.quantile);
  const V zero = like(error, 0);
  const V slope = hn::IfThenElse(error > zero, over, hn::IfThenElseZero(error < zero, under));
  return {slope * error, slope};
}

/// Cross-entropy of a sigmoid, from its sum, so that it stays finite when the sigmoid rounds to 1.
template <class V>
HWY_INLINE Point<V> binary_cross_entropy(const Objective& objective, V sum, V label) {
  const double smoothing = objective.label_smoothing;
  const V target = hn::MulAdd(label, like(sum, 1 - smoothing), like(sum, smoothing / 2));
  const Point<V> soft = softplus(sum);
  return {hn::NegMulAdd(target, sum, soft.value), soft.slope - target};
}

/// Half the Poisson deviance of exp(sum).
template <class V>
HWY_INLINE Point<V> poisson(V sum, V target) {
  const V mean = exponential(sum).value;
  const V log_target = hn::Log(hn::DFromV<V>(), hn::Max(target, like(sum, 1e-30)));
  return {hn::MulAdd(target, log_target - sum, mean - target), mean - target};
}

// Each function below takes one vector of rows, stores the gradient by the sums times `weight`
// over those sums, and returns the rows' losses.

template <class T>
HWY_INLINE Vec<T> independent_loss(const Head<T>& head, const Objective& objective,
                                   std::size_t column, Vec<T> weight) {
  const Units<T>& u = head.units;
  Vec<T> loss = splat(T{0});
  for (std::size_t i = column; i < u.extent.rows * u.stride; i += u.stride) {
    const Vec<T> sum = load(u.sums + i);
    const Vec<T> target = load(head.targets + i);
    Point<Vec<T>> part;
    if (objective.loss == Loss::cross_entropy) {
      part = binary_cross_entropy(objective, sum, target);
    } else if (objective.loss == Loss::poisson) {
      part = poisson(sum, target);
    } else {
      part = distance(objective, load(u.values + i), target);
      part.slope *= load(u.slopes + i);
    }
    loss += hn::MulAdd(sum, splat(T{0}),
                       part.value);  // NaN if the sum is not finite, which a clamp could hide
    store(part.slope * weight, u.sums + i);
  }
  return loss;
}

template <class T>
HWY_INLINE Vec<T> softmax_cross_entropy(const Head<T>& head, const Objective& objective,
                                        std::size_t column, Vec<T> weight) {
  const Units<T>& u = head.units;
  const auto [largest, total] = softmax_at(u, column);
  const Vec<T> label = load(head.targets + column);
  const Vec<T> other = like(label, objective.label_smoothing / static_cast<double>(u.extent.rows));
  const Vec<T> own = other + like(label, 1 - objective.label_smoothing);
  Vec<T> loss = hn::Log(Tag<T>(), total);
  for (std::size_t output = 0; output < u.extent.rows; ++output) {
    const std::size_t i = output * u.stride + column;
    const Vec<T> target = hn::IfThenElse(label == splat(static_cast<T>(output)), own, other);
    loss = hn::MulAdd(target, largest - load(u.sums + i), loss);
    store((load(u.values + i) - target) * weight, u.sums + i);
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
    const Vec<T> target = hn::IfThenElseZero(label == splat(static_cast<T>(output)), splat(T{1}));
    const Point<Vec<T>> part = distance(objective, load(u.values + i), target);
    loss += hn::MulAdd(load(u.sums + i), splat(T{0}), part.value);
    mean_slope = hn::MulAdd(part.slope, load(u.values + i), mean_slope);
    store(part.slope, u.slopes + i);
  }
  for (std::size_t i = column; i < u.extent.rows * u.stride; i += u.stride) {
    store(load(u.values + i) * (load(u.slopes + i) - mean_slope) * weight, u.sums + i);
  }
  return loss;
}

template <class T>
double loss(const Head<T>& head, const Objective& objective, T scale) {
  const bool is_softmax = head.activation == Activation::softmax;
  const bool works_from_sums =
      objective.loss == Loss::cross_entropy || objective.loss == Loss::poisson;
  if (!is_softmax && !works_from_sums) activate(head.activation, head.leaky_slope, head.units);
  Vec<T> total = splat(T{0});
  for (std::size_t column = 0; column < head.units.extent.columns; column += kLanes<T>) {
    const Vec<T> weight = load(head.weights + column);
    const Vec<T> scaled = weight * splat(scale);
    const Vec<T> losses = !is_softmax       ? independent_loss(head, objective, column, scaled)
                          : works_from_sums ? softmax_cross_entropy(head, objective, column, scaled)
                                            : softmax_distance(head, objective, column, scaled);
    total += hn::IfThenElseZero(weight > splat(T{0}), weight * losses);
  }
  return sum_of_lanes(total);
}

}  // namespace saltus::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
