// The matrix product with both factors rounded to bf16, and sums in float.
//
// Term k of the depth is paired with term k + half, and each pair is packed into the bits of one
// float. The packed factors then go through the same tiles as floats do, with half the depth.
#if defined(SALTUS_CPU_BF16_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SALTUS_CPU_BF16_INL_H
#undef SALTUS_CPU_BF16_INL_H
#else
#define SALTUS_CPU_BF16_INL_H
#endif

#include "cpu/buffer.h"
#include "cpu/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace saltus::cpu::HWY_NAMESPACE {

using BitsTag = hn::RebindToUnsigned<Tag<float>>;

HWY_INLINE auto bits_of(Vec<float> x) { return hn::BitCast(BitsTag(), x); }
HWY_INLINE auto upper_half(hn::Vec<BitsTag> x) {
  return hn::And(x, hn::Set(BitsTag(), 0xffff0000U));
}

/// Rounds to the nearest bf16, with ties away from zero.
HWY_INLINE Vec<float> pair_of(Vec<float> low, Vec<float> high) {
  const auto half = hn::Set(BitsTag(), 0x8000U);
  return hn::BitCast(Tag<float>(), hn::Or(hn::ShiftRight<16>(bits_of(low) + half),
                                          upper_half(bits_of(high) + half)));
}

/// The arithmetic of VDPBF16PS, on any processor.
struct EmulatedPairs {
  static constexpr int kTerms = 2;
  static HWY_INLINE Vec<float> add(Vec<float> a, Vec<float> b, Vec<float> sum) {
    const auto high = [](Vec<float> x)
                          HWY_ATTR { return hn::BitCast(Tag<float>(), upper_half(bits_of(x))); };
    const auto low = [](Vec<float> x) HWY_ATTR {
      return hn::BitCast(Tag<float>(), hn::ShiftLeft<16>(bits_of(x)));
    };
    return hn::MulAdd(low(a), low(b), hn::MulAdd(high(a), high(b), sum));
  }
};

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3 && HWY_COMPILER_GCC
// Highway has this instruction only from version 1.2.
struct NativePairs {
  static constexpr int kTerms = 2;
  static HWY_INLINE Vec<float> add(Vec<float> a, Vec<float> b, Vec<float> sum) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
  }
};
inline bool has_native_bf16() { return __builtin_cpu_supports("avx512bf16"); }
#else
using NativePairs = EmulatedPairs;
inline bool has_native_bf16() { return false; }
#endif

/// Packs `columns` of a matrix whose rows are the depth.
HWY_INLINE void pack_rows(Matrix<const float> from, std::size_t depth, std::size_t columns,
                          Matrix<float> to) {
  const std::size_t half = (depth + 1) / 2;
  for (std::size_t k = 0; k < half; ++k) {
    for (std::size_t c = 0; c < columns; c += kLanes<float>) {
      const Vec<float> high = k + half < depth ? load(from.row(k + half) + c) : splat(0.0F);
      store(pair_of(load(from.row(k) + c), high), to.row(k) + c);
    }
  }
}

/// Packs `rows` of a matrix whose columns are the depth.
HWY_INLINE void pack_columns(Matrix<const float> from, std::size_t depth, std::size_t rows,
                             Matrix<float> to) {
  const std::size_t half = (depth + 1) / 2;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t k = 0; k < half; k += kLanes<float>) {
      const auto is_term = hn::FirstN(Tag<float>(), std::min(depth - half - k, kLanes<float>));
      store(pair_of(load(from.row(row) + k),
                    hn::IfThenElseZero(is_term, load(from.row(row) + half + k))),
            to.row(row) + k);
    }
  }
}

/// For at most kMostBandRows rows and kMostBf16Depth of depth. Each panel of b is packed just
/// before its use, and so is contiguous in L1.
constexpr std::size_t kMostBf16Depth = 288;
template <class Pairs>
void multiply_bf16(const Product<float>& whole) {
  constexpr std::size_t kPanel = kPanelVectors * kLanes<float>;
  const std::size_t half = (whole.depth + 1) / 2;
  float* const panel = whole.packed;
  const bool is_across = whole.a_step == 1;
  const Matrix<float> a{panel + kMostBf16Depth / 2 * kPanel,
                        stride_for<float>(round_up(is_across ? half : whole.extent.rows, 16))};
  static_assert(kMostBf16Depth / 2 * kPanel + (kMostBf16Depth / 2 + 32) * (kMostBandRows + 16) <=
                kPackedSize);
  if (is_across) pack_columns({whole.a, whole.a_row}, whole.depth, whole.extent.rows, a);
  if (!is_across) pack_rows({whole.a, whole.a_step}, whole.depth, whole.extent.rows, a);

  Product<float> p = whole;
  p.a = a.data;
  (is_across ? p.a_row : p.a_step) = a.stride;
  p.depth = half;
  for (std::size_t first = 0; first < whole.extent.columns; first += kPanel) {
    p.extent.columns = std::min(kPanel, whole.extent.columns - first);
    p.b = {panel, p.extent.columns};
    p.c.data = whole.c.data + first;
    if (whole.epilogue.operand != nullptr) p.epilogue.operand = whole.epilogue.operand + first;
    pack_rows({whole.b.data + first, whole.b.stride}, whole.depth, p.extent.columns,
              {panel, p.extent.columns});
    multiply_panel<Pairs>(p, 0, p.extent.columns / kLanes<float>);
  }
}

}  // namespace saltus::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
