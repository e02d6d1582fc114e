// The matrix product: it cuts the work to fit the caches, and chooses the kernel.
#if defined(SALTUS_CPU_MULTIPLY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SALTUS_CPU_MULTIPLY_INL_H
#undef SALTUS_CPU_MULTIPLY_INL_H
#else
#define SALTUS_CPU_MULTIPLY_INL_H
#endif

#include "cpu/bf16-inl.h"
#include "cpu/sparse-inl.h"

HWY_BEFORE_NAMESPACE();
namespace saltus::cpu::HWY_NAMESPACE {

template <class T>
HWY_INLINE void multiply_band(const Product<T>& band, bool skips_zeros) {
  constexpr std::size_t kMostDepth = 288;  // keeps a panel within L1
  if constexpr (std::is_same_v<T, float>) {
    if (band.packed != nullptr)
      return for_each_slice(
          band, kMostBf16Depth,
          // NOLINTNEXTLINE(misc-redundant-expression): they are one type on most targets
          has_native_bf16() ? multiply_bf16<NativePairs> : multiply_bf16<EmulatedPairs>);
  }
  if (skips_zeros) return for_each_slice(band, kMostTerms + 1, multiply_sparse_slice<T>);
  for_each_slice(band, kMostDepth, multiply_panels<T>);
}

template <class T>
void multiply(const Product<T>& whole) {
  const bool skips_zeros = whole.packed == nullptr && is_worth_skipping(whole);
  if (whole.extent.rows <= kMostBandRows) return multiply_band(whole, skips_zeros);
  const std::size_t bands = (whole.extent.rows + kMostBandRows - 1) / kMostBandRows;
  for (std::size_t b = 0; b < bands; ++b) {
    const std::size_t first = whole.extent.rows * b / bands;
    Product<T> band = whole;
    band.a += first * whole.a_row;
    band.c.data = whole.c.row(first);
    if (band.epilogue.operand != nullptr) band.epilogue.operand += first * whole.c.stride;
    band.extent.rows = whole.extent.rows * (b + 1) / bands - first;
    multiply_band(band, skips_zeros);
  }
}

}  // namespace saltus::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
