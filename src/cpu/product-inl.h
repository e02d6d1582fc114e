// The dense matrix products, and the tile that the sparse one shares.
#if defined(SALTUS_CPU_PRODUCT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SALTUS_CPU_PRODUCT_INL_H
#undef SALTUS_CPU_PRODUCT_INL_H
#else
#define SALTUS_CPU_PRODUCT_INL_H
#endif

#include <algorithm>
#include <type_traits>

#include "cpu/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace saltus::cpu::HWY_NAMESPACE {

// A tile's sums, one row of b and one broadcast must fit in the vector registers.
constexpr bool kHas32Registers = HWY_ARCH_ARM_A64 || (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3);
constexpr std::size_t kPanelVectors = kHas32Registers ? 4 : 2;
constexpr std::size_t kMostPanelVectors = kHas32Registers ? 4 : 3;
constexpr std::size_t kMostBandRows = 320;  // of a and c, which then stay in L2 for all the panels

// WebAssembly needs a register for each product too, and a browser keeps a few for itself.
constexpr std::size_t kTileSums = kHas32Registers ? 24 : HWY_ARCH_WASM ? 8 : 12;

constexpr std::size_t most_tile_rows(std::size_t vectors) {
  return std::min<std::size_t>(8, kTileSums / vectors);
}

/// The arithmetic of a tile in full precision.
struct Exact {
  static constexpr int kTerms = 1;  // of the depth, in each element
  template <class V>
  static HWY_INLINE V add(V a, V b, V sum) {
    return hn::MulAdd(a, b, sum);
  }
};

/// Rows × Vectors sums of c, held in registers down the whole depth.
template <class Arithmetic, std::size_t Rows, std::size_t Vectors, class T>
class Tile {
 public:
  HWY_INLINE Tile(const Product<T>& p, std::size_t row, std::size_t column)
      : corner_(row * p.c.stride + column), stride_(p.c.stride) {
    if (p.accumulate) {
      each([&](Vec<T>& sum, std::size_t at) HWY_ATTR { sum = load(p.c.data + at); });
    } else {
      each([&](Vec<T>& sum, std::size_t /*at*/) HWY_ATTR { sum = splat(T{0}); });
    }
  }

  /// One step of the depth: a column of a, with its rows `a_row` apart, times a row of b.
  HWY_INLINE void add(const T* a, std::size_t a_row, const T* b) {
    Vec<T> right[Vectors];
#pragma GCC unroll 16
    for (std::size_t v = 0; v < Vectors; ++v) right[v] = load(b + v * kLanes<T>);
#pragma GCC unroll 8
    for (std::size_t r = 0; r < Rows; ++r) {
      const Vec<T> left = splat(a[r * a_row]);
#pragma GCC unroll 16
      for (std::size_t v = 0; v < Vectors; ++v)
        sums_[r * Vectors + v] = Arithmetic::add(left, right[v], sums_[r * Vectors + v]);
    }
  }

  HWY_INLINE void finish(const Product<T>& p) {
    const T* operand = p.epilogue.operand;
    if (p.epilogue.kind == Epilogue<T>::rectify) {
      each([&](Vec<T>& sum, std::size_t /*at*/) HWY_ATTR { sum = relu(sum).value; });
    } else if (p.epilogue.kind == Epilogue<T>::scale) {
      each([&](Vec<T>& sum, std::size_t at) HWY_ATTR { sum *= load(operand + at); });
    } else if (p.epilogue.kind == Epilogue<T>::gate) {
      each([&](Vec<T>& sum, std::size_t at)
               HWY_ATTR { sum = hn::IfThenZeroElse(load(operand + at) <= splat(T{0}), sum); });
    }
    each([&](Vec<T>& sum, std::size_t at) HWY_ATTR { store(sum, p.c.data + at); });
  }

 private:
  template <class Visit>
  HWY_INLINE void each(const Visit& visit) {
#pragma GCC unroll 24
    for (std::size_t i = 0; i < Rows * Vectors; ++i)
      visit(sums_[i], corner_ + i / Vectors * stride_ + i % Vectors * kLanes<T>);
  }

  std::size_t corner_;
  std::size_t stride_;
  Vec<T> sums_[Rows * Vectors];
};

template <class Arithmetic, std::size_t Rows, std::size_t Vectors, class T>
HWY_INLINE void multiply_tile(const Product<T>& p, std::size_t row, std::size_t column) {
  Tile<Arithmetic, Rows, Vectors, T> tile(p, row, column);
  const T* a = p.a + row * p.a_row;
  const T* b = p.b.data + column;
#pragma GCC unroll 2
  for (std::size_t k = p.depth; k > 0; --k, a += p.a_step, b += p.b.stride) tile.add(a, p.a_row, b);
  tile.finish(p);
}

template <class Arithmetic, std::size_t Rows, std::size_t Vectors, class T>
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

    multiply_tile<Arithmetic, Rows, Vectors>(p, row, column);
  }
}

/// Covers the rows from `row` with `tiles` tiles of nearly equal height, as a low tile has too few
/// sums to hide the latency of a multiply-add.
template <class Arithmetic, std::size_t Rows, std::size_t Vectors, class T>
HWY_INLINE void cover_rows(const Product<T>& p, std::size_t row, std::size_t tiles,
                           std::size_t column) {
  const std::size_t left = p.extent.rows - row;
  const std::size_t tall = left - std::min(left, tiles * (Rows - 1));
  if (tall > 0) multiply_tiles<Arithmetic, Rows, Vectors>(p, row, tall, column);
  if constexpr (Rows > 1) {
    if (tall < tiles)
      cover_rows<Arithmetic, Rows - 1, Vectors>(p, row + tall * Rows, tiles - tall, column);
  }
}

/// A panel of b, so many `vectors` wide, stays in L1 while all the rows of a pass by.
template <class Arithmetic, std::size_t Vectors = kMostPanelVectors, class T>
HWY_INLINE void multiply_panel(const Product<T>& p, std::size_t column, std::size_t vectors) {
  if constexpr (Vectors > 1) {
    if (vectors < Vectors) return multiply_panel<Arithmetic, Vectors - 1>(p, column, vectors);
  }
  constexpr std::size_t kRows = most_tile_rows(Vectors);
  cover_rows<Arithmetic, kRows, Vectors>(p, 0, (p.extent.rows + kRows - 1) / kRows, column);
}

template <class T>
void multiply_panels(const Product<T>& p) {
  for (std::size_t column = 0; column < p.extent.columns;) {
    const std::size_t left = (p.extent.columns - column) / kLanes<T>;
    std::size_t vectors = left <= kMostPanelVectors ? left : kPanelVectors;
    if (p.extent.rows == 1 && left >= 8) {
      vectors = 8;
      multiply_tiles<Exact, 1, 8>(p, 0, 1, column);
    } else {
      multiply_panel<Exact>(p, column, vectors);
    }
    column += vectors * kLanes<T>;
  }
}

/// Calls `multiply_slice` on parts of the depth, of at most `most` each.
template <class T, class Multiply>
HWY_INLINE void for_each_slice(const Product<T>& whole, std::size_t most,
                               const Multiply& multiply_slice) {
  if (whole.depth <= most) return multiply_slice(whole);
  const std::size_t slices = (whole.depth + most - 1) / most;
  for (std::size_t slice = 0; slice < slices; ++slice) {
    const std::size_t start = whole.depth * slice / slices;
    Product<T> part = whole;
    part.a += start * whole.a_step;
    part.b.data = whole.b.row(start);
    part.depth = whole.depth * (slice + 1) / slices - start;
    part.accumulate = whole.accumulate || slice > 0;
    if (slice + 1 < slices) part.epilogue = {};
    multiply_slice(part);
  }
}

/// Writes each vector's sum of lanes, plus `offset`.
template <class V, class T>
HWY_INLINE void store_four_sums(const V* vectors, T offset, T* to) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (std::is_same_v<T, float>) {
    const hn::DFromV<V> d;
    const auto fold = [d](V a, V b) HWY_ATTR {
      return hn::InterleaveLower(d, a, b) + hn::InterleaveUpper(d, a, b);
    };
    HWY_ALIGN T fours[kLanes<T>];
    store(fold(fold(vectors[0], vectors[2]), fold(vectors[1], vectors[3])), fours);
    const hn::Full128<T> four;
    auto sums = hn::Load(four, fours);
    for (std::size_t i = 4; i < kLanes<T>; i += 4) sums += hn::Load(four, fours + i);
    return hn::StoreU(sums + hn::Set(four, offset), four, to);
  }
#endif
  for (std::size_t i = 0; i < 4; ++i) to[i] = sum_of_lanes(vectors[i]) + offset;
}

/// Rows × 4 sums of multiply_rows at a time. Vectors run down the depth, so that none is mostly
/// padding.
template <std::size_t Rows, class T>
HWY_INLINE void multiply_some_rows(Matrix<const T> a, Matrix<const T> b, const T* offsets,
                                   Matrix<T> c, std::size_t columns, std::size_t depth) {
  for (std::size_t n = 0; n < columns; n += 4) {
    Vec<T> sums[Rows * 4];
    for (Vec<T>& sum : sums) sum = splat(T{0});
    for (std::size_t k = 0; k < depth; k += kLanes<T>) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < Rows * 4; ++i)
        sums[i] = hn::MulAdd(load(a.row(i / 4) + k), load(b.row(n + i % 4) + k), sums[i]);
    }
#pragma GCC unroll 2
    for (std::size_t m = 0; m < Rows; ++m)
      store_four_sums(sums + 4 * m, offsets != nullptr ? offsets[m] : 0, c.row(m) + n);
  }
}

template <class T>
void multiply_rows(Matrix<const T> a, Matrix<const T> b, const T* offsets, Matrix<T> c,
                   Extent extent, std::size_t depth) {
  for (std::size_t m = 0; m < extent.rows; m += 2) {
    const Matrix<const T> left{a.row(m), a.stride};
    const Matrix<T> to{c.row(m), c.stride};
    const T* own = offsets != nullptr ? offsets + m : nullptr;
    if (m + 1 == extent.rows) return multiply_some_rows<1>(left, b, own, to, extent.columns, depth);
    multiply_some_rows<2>(left, b, own, to, extent.columns, depth);
  }
}

template <class Arithmetic, class T>
double saturate(std::size_t turns) {
  constexpr std::size_t kChains = kHas32Registers ? 24 : 12;
  volatile T opaque = 0.5;  // keeps the compiler from folding the loop away
  const Vec<T> half = splat<T>(opaque);
  Vec<T> chains[kChains];
  for (Vec<T>& chain : chains) chain = splat<T>(opaque);
  for (std::size_t turn = 0; turn < turns; ++turn) {
#pragma GCC unroll 24
    for (Vec<T>& chain : chains) chain = Arithmetic::add(half, half, chain);
  }
  for (const Vec<T>& chain : chains) opaque = hn::GetLane(chain);
  return 2.0 * Arithmetic::kTerms * kChains * kLanes<T> * static_cast<double>(turns);
}

}  // namespace saltus::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
