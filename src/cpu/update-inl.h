// The optimisers' pass over the parameters.
#if defined(SALTUS_CPU_UPDATE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SALTUS_CPU_UPDATE_INL_H
#undef SALTUS_CPU_UPDATE_INL_H
#else
#define SALTUS_CPU_UPDATE_INL_H
#endif

#include "cpu/math-inl.h"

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

template <Optimizer kind, class T>
HWY_INLINE T update_as(const Update<T> u) {
  const bool moves_first =
      kind == Optimizer::adam || (kind == Optimizer::sgd && u.rule.momentum != 0);
  Vec<T> squares = splat(T{0});
  for (std::size_t row = 0; row < u.extent.rows; ++row) {
    for (std::size_t i = row * u.stride; i < row * u.stride + u.extent.columns; i += kLanes<T>) {
      const auto x = descend<kind, Vec<T>>(
          u.rule, {load(u.parameters + i), load(u.first_moments + i), load(u.second_moments + i)},
          sum_of_shards(u.gradient, i));
      store(x.parameter, u.parameters + i);
      if (moves_first) store(x.first_moment, u.first_moments + i);
      if (kind != Optimizer::sgd) store(x.second_moment, u.second_moments + i);
      squares = hn::MulAdd(x.parameter, x.parameter, squares);
    }
  }
  return u.sums_squares ? sum_of_lanes(squares) : 0;
}

template <class T>
T update(const Update<T>& u) {
  if (u.rule.optimizer == Optimizer::sgd) return update_as<Optimizer::sgd>(u);
  if (u.rule.optimizer == Optimizer::rmsprop) return update_as<Optimizer::rmsprop>(u);
  return update_as<Optimizer::adam>(u);
}

}  // namespace saltus::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
