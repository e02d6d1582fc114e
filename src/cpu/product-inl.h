// The one matrix product behind the forward pass and both gradients, and the transpose.
#if defined(SALTUS_CPU_PRODUCT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SALTUS_CPU_PRODUCT_INL_H
#undef SALTUS_CPU_PRODUCT_INL_H
#else
#define SALTUS_CPU_PRODUCT_INL_H
#endif

#include <algorithm>
#include <type_traits>

#include "cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace saltus::cpu::HWY_NAMESPACE {

// A tile's sums, one row of b and one broadcast must fit in the vector registers.
constexpr bool kHas32Registers = HWY_ARCH_ARM_A64 || (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3);
constexpr std::size_t kPanelVectors = kHas32Registers ? 3 : 2;
constexpr std::size_t most_tile_rows(std::size_t vectors) {
  return kHas32Registers ? 8 : std::min<std::size_t>(8, 12 / vectors);
}

/// Rows × Vectors sums, held in registers down the whole depth.
template <std::size_t Rows, std::size_t Vectors, class T>
HWY_INLINE void multiply_tile(const Product<T>& p, std::size_t row, std::size_t column) {
  const std::size_t c_stride = p.c.stride;
  const std::size_t corner = row * c_stride + column;
  T* HWY_RESTRICT c = p.c.data + corner;
  Vec<T> sums[Rows * Vectors];
  const auto place = [&](std::size_t i) {
    return i / Vectors * c_stride + i % Vectors * kLanes<T>;
  };
  if (p.accumulate) {
#pragma GCC unroll 24
    for (std::size_t i = 0; i < Rows * Vectors; ++i) sums[i] = load(c + place(i));
  } else {
#pragma GCC unroll 24
    for (std::size_t i = 0; i < Rows * Vectors; ++i) sums[i] = splat(T{0});
  }

  const T* a = p.a + row * p.a_row;
  const T* b = p.b.data + column;
#pragma GCC unroll 2
  for (std::size_t k = p.depth; k > 0; --k, a += p.a_step, b += p.b.stride) {
    Vec<T> right[Vectors];
#pragma GCC unroll 8
    for (std::size_t v = 0; v < Vectors; ++v) right[v] = load(b + v * kLanes<T>);
#pragma GCC unroll 8
    for (std::size_t r = 0; r < Rows; ++r) {
      const Vec<T> left = splat(a[r * p.a_row]);
#pragma GCC unroll 8
      for (std::size_t v = 0; v < Vectors; ++v) {
        sums[r * Vectors + v] = hn::MulAdd(left, right[v], sums[r * Vectors + v]);
      }
    }
  }

  if (p.factor != nullptr) {
#pragma GCC unroll 24
    for (std::size_t i = 0; i < Rows * Vectors; ++i) sums[i] *= load(p.factor + corner + place(i));
  }
#pragma GCC unroll 24
  for (std::size_t i = 0; i < Rows * Vectors; ++i) store(sums[i], c + place(i));
}

template <std::size_t Rows, std::size_t Vectors, class T>
HWY_NOINLINE void multiply_tiles(const Product<T>& product, std::size_t row, std::size_t tiles,
                                 std::size_t column) {
  const Product<T> p = product;  // a copy that stores cannot alias
  // A wide b is not in cache, so each tile fetches its share of the next panel.
  const bool is_wide = p.depth * p.extent.columns * sizeof(T) > 128 * 1024 && p.extent.rows > Rows;
  const std::size_t share = is_wide ? p.depth / p.extent.rows + 1 : 0;
  const std::size_t next = std::min(column + Vectors * kLanes<T>, p.extent.columns - 1);
  for (; tiles > 0; --tiles, row += Rows) {
    for (std::size_t k = row * share; k < std::min((row + Rows) * share, p.depth); ++k)
      __builtin_prefetch(p.b.row(k) + next, 0, 2);

    multiply_tile<Rows, Vectors>(p, row, column);
  }
}

/// Covers the rows from `row` with `tiles` tiles of nearly equal height, as a low tile has too few
/// sums to hide the latency of a multiply-add.
template <std::size_t Rows, std::size_t Vectors, class T>
HWY_INLINE void cover_rows(const Product<T>& p, std::size_t row, std::size_t tiles,
                           std::size_t column) {
  const std::size_t left = p.extent.rows - row;
  const std::size_t tall = left - std::min(left, tiles * (Rows - 1));
  if (tall > 0) multiply_tiles<Rows, Vectors>(p, row, tall, column);
  if constexpr (Rows > 1) {
    if (tall < tiles) cover_rows<Rows - 1, Vectors>(p, row + tall * Rows, tiles - tall, column);
  }
}

/// A panel of b, Vectors wide, stays in L1 while all the rows of a pass by.
template <std::size_t Vectors, class T>
HWY_INLINE void multiply_panel(const Product<T>& p, std::size_t column) {
  constexpr std::size_t kRows = most_tile_rows(Vectors);
  cover_rows<kRows, Vectors>(p, 0, (p.extent.rows + kRows - 1) / kRows, column);
}

template <class T>
HWY_INLINE void multiply_panels(const Product<T>& p) {
  for (std::size_t column = 0; column < p.extent.columns;) {
    const std::size_t left = (p.extent.columns - column) / kLanes<T>;
    std::size_t vectors = left <= 3 ? left : kPanelVectors;
    if (p.extent.rows == 1 && left >= 8) {
      vectors = 8;
      multiply_tiles<1, 8>(p, 0, 1, column);
    } else if (vectors == 3) {
      multiply_panel<3>(p, column);
    } else if (vectors == 2) {
      multiply_panel<2>(p, column);
    } else {
      multiply_panel<1>(p, column);
    }
    column += vectors * kLanes<T>;
  }
}

template <class T>
void multiply(const Product<T>& whole) {
  constexpr std::size_t kMostDepth = 288;  // keeps a panel within L1
  if (whole.depth <= kMostDepth) return multiply_panels(whole);
  const std::size_t slices = (whole.depth + kMostDepth - 1) / kMostDepth;
  for (std::size_t slice = 0; slice < slices; ++slice) {
    const std::size_t start = whole.depth * slice / slices;
    Product<T> part = whole;
    part.a += start * whole.a_step;
    part.b.data = whole.b.row(start);
    part.depth = whole.depth * (slice + 1) / slices - start;
    part.accumulate = whole.accumulate || slice > 0;
    if (slice + 1 < slices) part.factor = nullptr;
    multiply_panels(part);
  }
}

template <class T>
HWY_INLINE void transpose_cells(Matrix<const T> from, Matrix<T> to, Extent start, Extent end) {
  for (std::size_t r = start.rows; r < end.rows; ++r) {
    for (std::size_t c = start.columns; c < end.columns; ++c) to.row(c)[r] = from.row(r)[c];
  }
}

template <class T>
HWY_INLINE void transpose_square(Matrix<const T> from, Matrix<T> to) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (std::is_same_v<T, float>) {
    const hn::Full128<float> d;
    const auto row = [&](std::size_t r) HWY_ATTR { return hn::LoadU(d, from.row(r)); };
    const auto low02 = hn::InterleaveLower(d, row(0), row(2));
    const auto low13 = hn::InterleaveLower(d, row(1), row(3));
    const auto high02 = hn::InterleaveUpper(d, row(0), row(2));
    const auto high13 = hn::InterleaveUpper(d, row(1), row(3));
    hn::StoreU(hn::InterleaveLower(d, low02, low13), d, to.row(0));
    hn::StoreU(hn::InterleaveUpper(d, low02, low13), d, to.row(1));
    hn::StoreU(hn::InterleaveLower(d, high02, high13), d, to.row(2));
    hn::StoreU(hn::InterleaveUpper(d, high02, high13), d, to.row(3));
    return;
  }
#endif
  transpose_cells(from, to, {}, {4, 4});
}

template <class T>
void transpose(Matrix<const T> from, Matrix<T> to, Extent extent) {
  const Extent squares{extent.rows / 4 * 4, extent.columns / 4 * 4};
  for (std::size_t c = 0; c < squares.columns; c += 4) {
    for (std::size_t r = 0; r < squares.rows; r += 4) {
      transpose_square<T>({from.row(r) + c, from.stride}, {to.row(c) + r, to.stride});
    }
  }
  transpose_cells(from, to, {squares.rows, 0}, extent);
  if (squares.columns < extent.columns) {
    transpose_cells(from, to, {0, squares.columns}, {squares.rows, extent.columns});
  }
}

template <class T>
double saturate(std::size_t turns) {
  constexpr std::size_t kChains = 12;
  volatile T opaque = 0.5;  // keeps the compiler from folding the loop away
  const Vec<T> half = splat<T>(opaque);
  Vec<T> chains[kChains];
  for (Vec<T>& chain : chains) chain = splat<T>(opaque);
  for (std::size_t turn = 0; turn < turns; ++turn) {
#pragma GCC unroll 12
    for (Vec<T>& chain : chains) chain = hn::MulAdd(chain, half, half);
  }
  for (const Vec<T>& chain : chains) opaque = hn::GetLane(chain);
  return 2.0 * kChains * kLanes<T> * static_cast<double>(turns);
}

}  // namespace saltus::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
