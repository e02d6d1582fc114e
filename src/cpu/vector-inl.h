// Short names for whole vectors.
#if defined(SALTUS_CPU_VECTOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SALTUS_CPU_VECTOR_INL_H
#undef SALTUS_CPU_VECTOR_INL_H
#else
#define SALTUS_CPU_VECTOR_INL_H
#endif

#include <hwy/highway.h>

#include "cpu/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace saltus::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vec = hn::Vec<Tag<T>>;
template <class V>
using Scalar = hn::TFromD<hn::DFromV<V>>;
template <class T>
constexpr std::size_t kLanes = hn::MaxLanes(Tag<T>());

template <class T>
HWY_INLINE Vec<T> load(const T* from) {
  return hn::LoadU(Tag<T>(), from);
}

template <class T>
HWY_INLINE void store(Vec<T> vector, T* to) {
  hn::StoreU(vector, Tag<T>(), to);
}

template <class T>
HWY_INLINE Vec<T> splat(T value) {
  return hn::Set(Tag<T>(), value);
}

/// A vector of the same type as the first argument, full of `value`.
template <class V>
HWY_INLINE V like(V /*model*/, double value) {
  return splat(static_cast<Scalar<V>>(value));
}

template <class V>
HWY_INLINE Scalar<V> sum_of_lanes(V vector) {
  return hn::GetLane(hn::SumOfLanes(hn::DFromV<V>(), vector));
}

}  // namespace saltus::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
