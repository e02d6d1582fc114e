// Passes over a layer's units: activation, blending and dropout.
#if defined(SALTUS_CPU_UNITS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SALTUS_CPU_UNITS_INL_H
#undef SALTUS_CPU_UNITS_INL_H
#else
#define SALTUS_CPU_UNITS_INL_H
#endif

#include <array>
#include <utility>

#include "cpu/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace saltus::cpu::HWY_NAMESPACE {

template <Activation kind, bool with_derivatives, class T>
HWY_INLINE void activate_each(T leaky_slope, const Units<T> u) {
  const Vec<T> leak = splat(leaky_slope);
  for (std::size_t row = 0; row < u.extent.rows; ++row) {
    const std::size_t end = row * u.stride + u.extent.columns;
    for (std::size_t i = row * u.stride; i < end; i += kLanes<T>) {
      const Point<Vec<T>> result = point<kind>(load(u.preactivations + i), leak);
      store(result.value, u.values + i);
      if constexpr (with_derivatives) store(result.slope, u.derivatives + i);
    }
  }
}

/// Softmax down one vector of columns. Returns log Σ exp, in two parts so that large preactivations
/// do not swallow it: the largest sum, and the total of exp(sum - largest).
template <class T>
HWY_INLINE std::pair<Vec<T>, Vec<T>> softmax_at(const Units<T>& u, std::size_t column) {
  const std::size_t end = u.extent.rows * u.stride;
  Vec<T> largest = load(u.preactivations + column);
  for (std::size_t i = column; i < end; i += u.stride)
    largest = hn::Max(largest, load(u.preactivations + i));
  Vec<T> total = splat(T{0});
  for (std::size_t i = column; i < end; i += u.stride) {
    const Vec<T> e = Exp(load(u.preactivations + i) - largest);
    store(e, u.values + i);
    total += e;
  }
  const Vec<T> inverse = splat(T{1}) / total;
  for (std::size_t i = column; i < end; i += u.stride)
    store(load(u.values + i) * inverse, u.values + i);
  return {largest, total};
}

template <Activation kind, class T>
void activate_as(T leaky_slope, const Units<T>& units) {
  if constexpr (kind == Activation::softmax) {
    for (std::size_t c = 0; c < units.extent.columns; c += kLanes<T>) softmax_at(units, c);
  } else if (units.derivatives != nullptr) {
    activate_each<kind, true>(leaky_slope, units);
  } else {
    activate_each<kind, false>(leaky_slope, units);
  }
}

template <class T, std::size_t... kinds>
constexpr auto activation_table(std::index_sequence<kinds...> /*all*/) {
  return std::array{&activate_as<static_cast<Activation>(kinds), T>...};
}

template <class T>
void activate(Activation kind, T leaky_slope, const Units<T>& units) {
  static constexpr auto kTable =
      activation_table<T>(std::make_index_sequence<names_of(Activation{}).size()>());
  kTable[static_cast<std::size_t>(kind)](leaky_slope, units);
}

template <class T>
void blend_and_drop(const T* amounts, const Dropout<T>& dropout, const Units<T>& units) {
  const Units<T> u = units;
  const bool drops = dropout.rate > 0;
  const Vec<T> one = splat(T{1});
  const Vec<T> rate = splat(dropout.rate);
  const Vec<T> boost = one / (one - rate);
  for (std::size_t row = 0; row < u.extent.rows; ++row) {
    const T* noise = drops ? dropout.noise + dropout.offsets[row] : nullptr;
    for (std::size_t column = 0; column < u.extent.columns; column += kLanes<T>) {
      const std::size_t i = row * u.stride + column;
      const Vec<T> keep = drops ? hn::IfThenZeroElse(load(noise + column) < rate, boost) : one;
      Point<Vec<T>> unit{load(u.values + i),
                         u.derivatives != nullptr ? load(u.derivatives + i) : one};
      if (amounts != nullptr) {
        const Vec<T> sum = load(u.preactivations + i);
        if (u.derivatives != nullptr) store((unit.value - sum) * keep, u.preactivations + i);
        unit = blend(sum, unit, load(amounts + column));
      }
      store(unit.value * keep, u.values + i);
      if (u.derivatives != nullptr) store(unit.slope * keep, u.derivatives + i);
    }
  }
}

template <class T>
void chain(Matrix<T> a, const T* b, Matrix<const T> factor, T* totals, Extent extent) {
  for (std::size_t row = 0; row < extent.rows; ++row) {
    for (std::size_t c = 0; c < extent.columns; c += kLanes<T>) {
      const Vec<T> upstream = load(a.row(row) + c);
      store(hn::MulAdd(upstream, load(b + row * a.stride + c), load(totals + c)), totals + c);
      store(upstream * load(factor.row(row) + c), a.row(row) + c);
    }
  }
}

}  // namespace saltus::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
