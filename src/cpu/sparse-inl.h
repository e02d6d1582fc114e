// The matrix product when much of `a` is zero, as after ReLU, dropout or one-hot encoding. It adds
// the same terms in the same order, but for the zeros, so its results are the dense product's.
#if defined(SALTUS_CPU_SPARSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SALTUS_CPU_SPARSE_INL_H
#undef SALTUS_CPU_SPARSE_INL_H
#else
#define SALTUS_CPU_SPARSE_INL_H
#endif

#include <bit>

#include "cpu/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace saltus::cpu::HWY_NAMESPACE {

// Each multiply-add loads a vector of b, so a panel of b must stay in L1, and a row needs enough
// sums to hide their latency.
constexpr std::size_t kLeastSparseVectors = 8;
constexpr std::size_t kMostSparseVectors = 12;
// A slice of the depth may have one more term than this, which is never skipped. The biases so cost
// no slice of their own.
constexpr std::size_t kMostTerms = std::min<std::size_t>(64, 2048 / kLanes<std::uint8_t>);
static_assert(kMostTerms >= kMostDepthInPlace);

/// Sets bit k of a row's terms where that row of `a` is not zero.
template <class T>
HWY_INLINE void find_terms(Matrix<const T> a, Extent extent, std::uint64_t* terms) {
  const std::uint64_t within = ~std::uint64_t{0} >> (64 - extent.columns);
  for (std::size_t row = 0; row < extent.rows; ++row) {
    std::uint64_t zeros = 0;
    for (std::size_t k = 0; k < extent.columns; k += kLanes<T>) {
      std::uint8_t bytes[8] = {};
      hn::StoreMaskBits(Tag<T>(), load(a.row(row) + k) == splat(T{0}), bytes);
      zeros |= (std::uint64_t{bytes[0]} | std::uint64_t{bytes[1]} << 8) << k;
    }
    terms[row] = ~zeros & within;
  }
}

/// The same for each column of `a`.
template <class T>
HWY_INLINE void find_column_terms(Matrix<const T> a, Extent extent, std::uint64_t* terms) {
  const hn::RebindToUnsigned<Tag<T>> whole;
  using Bits = hn::TFromD<decltype(whole)>;
  constexpr std::size_t kBits = 8 * sizeof(Bits);
  for (std::size_t column = 0; column < extent.columns; column += kLanes<T>) {
    std::fill_n(terms + column, kLanes<T>, 0);
    for (std::size_t first = 0; first < extent.rows; first += kBits) {
      auto found = hn::Zero(whole);
      auto bit = hn::Set(whole, 1);
      for (std::size_t k = first; k < std::min(first + kBits, extent.rows); ++k, bit = bit + bit) {
        const auto is_zero = hn::RebindMask(whole, load(a.row(k) + column) == splat(T{0}));
        found = hn::Or(found, hn::IfThenZeroElse(is_zero, bit));
      }
      Bits lanes[kLanes<T>];
      hn::StoreU(found, whole, lanes);
      for (std::size_t i = 0; i < kLanes<T>; ++i)
        terms[column + i] |= std::uint64_t{lanes[i]} << first;
    }
  }
}

template <std::size_t Vectors, class T>
HWY_NOINLINE void multiply_sparse_panel(const Product<T>& product, const std::uint64_t* terms,
                                        std::size_t column) {
  const Product<T> p = product;  // a copy that stores cannot alias
  const T* b = p.b.data + column;
  for (std::size_t row = 0; row < p.extent.rows; ++row) {
    Tile<Exact, 1, Vectors, T> tile(p, row, column);
    const T* a = p.a + row * p.a_row;
    for (std::uint64_t left = terms[row]; left != 0; left &= left - 1) {
      const std::size_t k = std::countr_zero(left);
      tile.add(a + k * p.a_step, 0, b + k * p.b.stride);
    }
    if (p.depth > kMostTerms) tile.add(a + kMostTerms * p.a_step, 0, b + kMostTerms * p.b.stride);
    tile.finish(p);
  }
}

template <std::size_t Vectors = kMostSparseVectors, class T>
HWY_INLINE void multiply_sparse_panel(const Product<T>& p, const std::uint64_t* terms,
                                      std::size_t column, std::size_t vectors) {
  if constexpr (Vectors > kMostSparseVectors / 2) {
    if (vectors < Vectors) return multiply_sparse_panel<Vectors - 1>(p, terms, column, vectors);
  }
  multiply_sparse_panel<Vectors>(p, terms, column);
}

template <class T>
void multiply_sparse_slice(const Product<T>& p) {
  std::uint64_t terms[kMostBandRows + kLanes<T>];
  const std::size_t depth = std::min(p.depth, kMostTerms);
  if (p.a_step == 1) {
    find_terms<T>({p.a, p.a_row}, {p.extent.rows, depth}, terms);
  } else {
    find_column_terms<T>({p.a, p.a_step}, {depth, p.extent.rows}, terms);
  }
  const std::size_t vectors = p.extent.columns / kLanes<T>;
  const std::size_t panels = (vectors + kMostSparseVectors - 1) / kMostSparseVectors;
  for (std::size_t panel = 0; panel < panels; ++panel) {
    const std::size_t first = vectors * panel / panels;
    multiply_sparse_panel(p, terms, first * kLanes<T>, vectors * (panel + 1) / panels - first);
  }
}

/// Judges by a sample of `a`.
template <class T>
HWY_INLINE bool is_worth_skipping(const Product<T>& p) {
  if (p.extent.columns < kLeastSparseVectors * kLanes<T> || p.depth < 16) return false;
  const bool is_across = p.a_step == 1;
  const std::size_t lines = is_across ? p.extent.rows : p.depth;
  const std::size_t length = is_across ? p.depth : p.extent.rows;
  const std::size_t gap = is_across ? p.a_row : p.a_step;
  std::size_t zeros = 0;
  std::size_t seen = 0;
  for (std::size_t line = 0; line < std::min<std::size_t>(lines, 3); ++line) {
    for (std::size_t i = 0; i + kLanes<T> <= length; i += kLanes<T>, seen += kLanes<T>)
      zeros += hn::CountTrue(Tag<T>(), load(p.a + line * gap + i) == splat(T{0}));
  }
  return 3 * zeros > seen;  // a term costs about 1.5 times as much here
}

}  // namespace saltus::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
