// The optimisers' step.
#if defined(SALTUS_CPU_UPDATE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SALTUS_CPU_UPDATE_INL_H
#undef SALTUS_CPU_UPDATE_INL_H
#else
#define SALTUS_CPU_UPDATE_INL_H
#endif

#include "cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace saltus::cpu::HWY_NAMESPACE {

template <class T>
HWY_INLINE Vec<T> sum_of_shards(const Shards<T>& shards, std::size_t i) {
  Vec<T> sum = load(shards.first + i);
  for (std::size_t s = 1; s < shards.count; ++s) sum += load(shards.first + s * shards.spacing + i);
  return sum;
}

template <class T>
T gather(const Shards<T>& shards, std::size_t stride, Extent extent) {
  Vec<T> squares = splat(T{0});
  for (std::size_t row = 0; row < extent.rows; ++row) {
    for (std::size_t i = row * stride; i < row * stride + extent.columns; i += kLanes<T>) {
      const Vec<T> sum = sum_of_shards(shards, i);
      store(sum, shards.first + i);
      squares = hn::MulAdd(sum, sum, squares);
    }
  }
  return sum_of_lanes(squares);
}

/// Moves a running mean towards `value`, and returns it.
template <class T>
HWY_INLINE Vec<T> track(T* mean, T decay, Vec<T> value) {
  const Vec<T> moved = hn::MulAdd(splat(decay), load(mean), splat(1 - decay) * value);
  store(moved, mean);
  return moved;
}

/// The amount by which parameter i falls. Adam's bias correction is already in the rate.
template <Optimizer kind, class T>
HWY_INLINE Vec<T> step(const Update<T>& u, std::size_t i, Vec<T> gradient) {
  if constexpr (kind == Optimizer::sgd) {
    const Vec<T> plain = splat(u.rate) * gradient;
    if (u.momentum == 0) return plain;
    const Vec<T> velocity = hn::MulAdd(splat(u.momentum), load(u.first_moments + i), plain);
    store(velocity, u.first_moments + i);
    return u.nesterov ? hn::MulAdd(splat(u.momentum), velocity, plain) : velocity;
  } else {
    const Vec<T> spread = hn::Sqrt(track(u.second_moments + i, u.beta2, gradient * gradient));
    if constexpr (kind == Optimizer::adam)
      gradient = track(u.first_moments + i, u.momentum, gradient);
    return splat(u.rate) * gradient / (spread + splat(u.epsilon));
  }
}

template <Optimizer kind, class T>
HWY_INLINE T update_as(const Update<T> u) {
  Vec<T> squares = splat(T{0});
  for (std::size_t row = 0; row < u.extent.rows; ++row) {
    for (std::size_t i = row * u.stride; i < row * u.stride + u.extent.columns; i += kLanes<T>) {
      const Vec<T> old = load(u.parameters + i);
      const Vec<T> gradient =
          hn::MulAdd(splat(u.l2), old, splat(u.gradient_scale) * sum_of_shards(u.gradient, i));
      const Vec<T> moved = hn::MulSub(splat(u.shrink), old, step<kind>(u, i, gradient));
      store(moved, u.parameters + i);
      squares = hn::MulAdd(moved, moved, squares);
    }
  }
  return sum_of_lanes(squares);
}

template <class T>
T update(const Update<T>& u) {
  if (u.optimizer == Optimizer::sgd) return update_as<Optimizer::sgd>(u);
  if (u.optimizer == Optimizer::rmsprop) return update_as<Optimizer::rmsprop>(u);
  return update_as<Optimizer::adam>(u);
}

}  // namespace saltus::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
