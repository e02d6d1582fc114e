// The shared formulas on whole vectors, and the elementary functions that they stand on.
#if defined(SALTUS_CPU_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SALTUS_CPU_MATH_INL_H
#undef SALTUS_CPU_MATH_INL_H
#else
#define SALTUS_CPU_MATH_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>

#include "cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace saltus::cpu::HWY_NAMESPACE {

using hn::Abs, hn::IfThenElse, hn::IfThenElseZero, hn::IfThenZeroElse, hn::Max, hn::Min, hn::MulAdd,
    hn::MulSub, hn::Neg, hn::NegMulAdd, hn::Round, hn::Sqrt;

// clang-format off
template <class V> HWY_INLINE V Cos(V x) { return hn::Cos(hn::DFromV<V>(), x); }
template <class V> HWY_INLINE V Sin(V x) { return hn::Sin(hn::DFromV<V>(), x); }
template <class V> HWY_INLINE V Log(V x) { return hn::Log(hn::DFromV<V>(), x); }
// clang-format on

template <class V>
constexpr bool kIsFloat = sizeof(Scalar<V>) == sizeof(float);

/// e^x as scale × (1 + excess), for floats up to 88; the scale is 0 from -88 down. Highway's own
/// functions cover every input, and take about twice as long.
template <class V>
struct Power {
  HWY_INLINE explicit Power(V x) {
    // Adding this rounds to a whole number, and leaves a float's exponent in the lowest bits.
    const V rounder = like(x, 0x1.8p23 + 127);
    x = Max(like(x, -88), x);  // in this order, x86 keeps a NaN
    const V shifted = MulAdd(x, like(x, std::numbers::log2e), rounder);
    const V n = shifted - rounder;
    const hn::RebindToUnsigned<hn::DFromV<V>> bits;
    scale = hn::BitCast(hn::DFromV<V>(), hn::ShiftLeft<23>(hn::BitCast(bits, shifted)));
    constexpr double kHighLn2 = 0x1.62ep-1;  // so short that n times it is exact
    const V r =
        NegMulAdd(n, like(x, std::numbers::ln2 - kHighLn2), NegMulAdd(n, like(x, kHighLn2), x));
    // A minimax fit of e^r - 1, within 2e-8 of its value.
    const V square = r * r;
    const V low = MulAdd(like(x, 0.166665435), r, like(x, 0.499999982));
    const V high = MulAdd(like(x, 0.0013882518), square,
                          MulAdd(like(x, 0.00836653816), r, like(x, 0.0416672004)));
    excess = MulAdd(MulAdd(high, square, low), square, r);
  }

  V scale;
  V excess;
};

template <class V>
HWY_INLINE V Exp(V x) {
  if constexpr (kIsFloat<V>) {
    const Power<V> power(x);
    return MulAdd(power.scale, power.excess, power.scale);
  } else {
    return hn::Exp(hn::DFromV<V>(), x);
  }
}

template <class V>
HWY_INLINE V Expm1(V x) {
  if constexpr (kIsFloat<V>) {
    const Power<V> power(x);
    return MulAdd(power.scale, power.excess, power.scale - like(x, 1));
  } else {
    return hn::Expm1(hn::DFromV<V>(), x);
  }
}

/// For x from 0 to 1.
template <class V>
HWY_INLINE V Log1p(V x) {
  if constexpr (kIsFloat<V>) {
    // It is 2 artanh(s), and this minimax fit is within 5e-9 of that.
    const V s = x / (x + like(x, 2));
    const V square = s * s;
    V series = MulAdd(like(x, 0.280120046), square, like(x, 0.28001802));
    series = MulAdd(MulAdd(series, square, like(x, 0.400215274)), square, like(x, 0.666664163));
    return s * MulAdd(series, square, like(x, 2));
  } else {
    return hn::Log1p(hn::DFromV<V>(), x);
  }
}

template <class V>
HWY_INLINE V Tanh(V x) {
  if constexpr (kIsFloat<V>) {
    // A minimax ratio, within 4e-7 after rounding, and quicker to its result than e^x. Beyond ±9 it
    // grows with x, and is cut off at ±1.
    const V square = Min(x * x, like(x, 81));
    V above = MulAdd(like(x, 1.34198253e-8), square, like(x, 2.0661264e-5));
    V below = MulAdd(like(x, 7.80473044e-7), square, like(x, 3.29103845e-4));
    above = MulAdd(MulAdd(above, square, like(x, 3.49899614e-3)), square, like(x, 0.133839801));
    below = MulAdd(MulAdd(below, square, like(x, 2.58902069e-2)), square, like(x, 0.46717301));
    const V ratio = x * MulAdd(above, square, like(x, 1)) / MulAdd(below, square, like(x, 1));
    return Max(like(x, -1), Min(like(x, 1), ratio));  // in this order, x86 keeps a NaN
  } else {
    const V rise = Expm1(Min(like(x, 40), Max(like(x, -40), x + x)));
    return rise / (rise + like(x, 2));
  }
}

#define SALTUS_FORMULA HWY_INLINE
#define SALTUS_UNROLL _Pragma("GCC unroll 16")
#include "formulas/all-inl.h"

}  // namespace saltus::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
