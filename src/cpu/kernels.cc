// Compiles the kernels once for each instruction set, and picks one at run time.
#include "cpu/kernels.h"

// Only these. Tiles are arrays of vectors, which SVE and RVV forbid, and the rest would add
// nothing.
#define HWY_DISABLED_TARGETS \
  (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_WASM | HWY_EMU128 | HWY_SCALAR))
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels.cc"
#include <hwy/foreach_target.h>
// Only after foreach_target.h:
#include <hwy/highway.h>

#include "cpu/cells-inl.h"
#include "cpu/embedding-inl.h"
#include "cpu/loss-inl.h"
#include "cpu/multiply-inl.h"
#include "cpu/transpose-inl.h"
#include "cpu/update-inl.h"

HWY_BEFORE_NAMESPACE();
namespace saltus::cpu::HWY_NAMESPACE {

template <class T>
const Kernels<T>* table() {
  static const Kernels<T> kTable{
      .name = hwy::TargetName(HWY_TARGET),
      .padding = std::max<std::size_t>(kLanes<T>, 4),  // transposes move 4 × 4 squares
      .standardise = standardise<T>,
      .multiply = multiply<T>,
      .multiply_rows = multiply_rows<T>,
      .transpose = transpose<T>,
      .activate = activate<T>,
      .blend_and_drop = blend_and_drop<T>,
      .chain = chain<T>,
      .periodic_forward = periodic_forward<T>,
      .periodic_backward = periodic_backward<T>,
      .scale = scale<T>,
      .loss = loss<T>,
      .gather = gather<T>,
      .update = update<T>,
      .saturate = saturate<Exact, T>,
      .saturate_bf16 = has_native_bf16() ? saturate<NativePairs, float> : nullptr,
  };
  return &kTable;
}

const Kernels<float>* float_table() { return table<float>(); }
const Kernels<double>* double_table() { return table<double>(); }

}  // namespace saltus::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace saltus::cpu {

HWY_EXPORT(float_table);
HWY_EXPORT(double_table);

template <>
const Kernels<float>& kernels() {
  return *HWY_DYNAMIC_DISPATCH(float_table)();
}

template <>
const Kernels<double>& kernels() {
  return *HWY_DYNAMIC_DISPATCH(double_table)();
}

void for_each_instruction_set(const std::function<void()>& work) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    work();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace saltus::cpu
#endif
