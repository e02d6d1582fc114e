// The shared formulas on single floats, and loads and stores of several.
#pragma once

#include "cuda/plan.h"

namespace saltus::cuda {

#define SALTUS_FORMULA __device__ __forceinline__
#define SALTUS_UNROLL _Pragma("unroll")

template <class V>
using Scalar = V;

// clang-format off
template <class T> SALTUS_FORMULA float like(float /*model*/, T value) { return static_cast<float>(value); }
SALTUS_FORMULA float IfThenElse(bool test, float yes, float no) { return test ? yes : no; }
SALTUS_FORMULA float IfThenElseZero(bool test, float yes) { return test ? yes : 0; }
SALTUS_FORMULA float IfThenZeroElse(bool test, float no) { return test ? 0 : no; }
SALTUS_FORMULA float MulAdd(float a, float b, float c) { return fmaf(a, b, c); }
SALTUS_FORMULA float MulSub(float a, float b, float c) { return fmaf(a, b, -c); }
SALTUS_FORMULA float NegMulAdd(float a, float b, float c) { return fmaf(-a, b, c); }
SALTUS_FORMULA float Max(float a, float b) { return fmaxf(a, b); }
SALTUS_FORMULA float Min(float a, float b) { return fminf(a, b); }
SALTUS_FORMULA float Abs(float x) { return fabsf(x); }
SALTUS_FORMULA float Neg(float x) { return -x; }
SALTUS_FORMULA float Round(float x) { return rintf(x); }
SALTUS_FORMULA float Sqrt(float x) { return sqrtf(x); }
SALTUS_FORMULA float Exp(float x) { return expf(x); }
SALTUS_FORMULA float Expm1(float x) { return expm1f(x); }
SALTUS_FORMULA float Log(float x) { return logf(x); }
SALTUS_FORMULA float Log1p(float x) { return log1pf(x); }
SALTUS_FORMULA float Sin(float x) { return sinf(x); }
SALTUS_FORMULA float Cos(float x) { return cosf(x); }
SALTUS_FORMULA float Tanh(float x) { return tanhf(x); }
// clang-format on

#include "formulas/all-inl.h"

/// Neighbouring floats that move in one instruction, or two for eight.
template <int N>
struct alignas(N < 4 ? 4 * N : 16) Floats {
  float at[N];
};
using Quad = Floats<4>;

template <int N = 4>
SALTUS_FORMULA Floats<N> load(const float* from) {
  __builtin_assume(__isGlobal(from));
  return *reinterpret_cast<const Floats<N>*>(from);
}

SALTUS_FORMULA void store(const Quad& quad, float* to) {
  __builtin_assume(__isGlobal(to));
  *reinterpret_cast<Quad*>(to) = quad;
}

SALTUS_FORMULA std::size_t place(int row, int column, int stride) {
  return static_cast<std::size_t>(row) * stride + column;
}

/// Folds `value` over each aligned group of so many lanes, and gives all of them the result.
template <int Lanes, class Fold>
SALTUS_FORMULA float across(float value, Fold fold) {
  SALTUS_UNROLL
  for (int gap = Lanes / 2; gap > 0; gap /= 2)
    value = fold(value, __shfl_xor_sync(~0U, value, gap));
  return value;
}

template <int Lanes>
SALTUS_FORMULA float sum_across(float value) {
  return across<Lanes>(value, [](float a, float b) { return a + b; });
}

struct Activated {
  Quad values;
  Quad derivatives;
};

template <int kind = 0>
SALTUS_FORMULA Activated activate_from(Activation activation, float leak, const Quad& sums) {
  Activated result;
  if constexpr (kind + 1 < names_of(Activation{}).size()) {
    if (static_cast<int>(activation) != kind)
      return activate_from<kind + 1>(activation, leak, sums);
  }
  SALTUS_UNROLL
  for (int i = 0; i < 4; ++i) {
    const Point<float> unit = point<static_cast<Activation>(kind)>(sums.at[i], leak);
    result.values.at[i] = unit.value;
    result.derivatives.at[i] = unit.slope;
  }
  return result;
}

/// Not inlined, so that the kernels hold one copy of all the activations.
__device__ __noinline__ inline Activated activate(Activation activation, float leak, Quad sums) {
  return activate_from(activation, leak, sums);
}

}  // namespace saltus::cuda
