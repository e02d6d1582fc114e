// One warp's tile of a matrix product, on the tensor cores and to float's accuracy.
//
// A tensor core keeps 11 bits of each factor. So each is split into a high and a low part, and
// three products are added: high × high, high × low and low × high. The core also rounds its sums
// toward zero, so it sums only a short slice of the depth, and ordinary additions join the slices.
// An element's sum thus depends on the depth alone, and not on the tile that it falls in.
#pragma once

#include "cuda/numbers.cuh"

namespace saltus::cuda {

constexpr int kSlice = 16;

/// Which way the depth of a product runs through a row-major matrix.
enum class Depth { across, down };

template <Depth way>
struct Factor {
  const float* data;
  int stride;

  __device__ Factor from(int index, int depth) const {
    return {
        data + (way == Depth::across ? place(index, depth, stride) : place(depth, index, stride)),
        stride};
  }
};

/// c[m][n] = Σ a(m, k) × b(n, k), for k below `depth`, a multiple of kSlice.
template <Depth a_way, Depth b_way>
struct Product {
  Factor<a_way> a;
  Factor<b_way> b;
  int columns;  // of c, and its stride
  int depth;
  float* spare;  // where c may be put, by a machine that cannot hand it on in registers
};

/// A lane's part of a slice of a factor: [its indices][its four depths].
template <int N>
struct Piece {
  float at[N][4];

  /// Starts a later slice on its way to the L1 cache. Unlike a load, this is never waited for.
  template <Depth way>
  static SALTUS_FORMULA void foresee(Factor<way> cursor) {
    SALTUS_UNROLL
    for (int i = 0; i < (way == Depth::across ? N : 4); ++i)
      asm volatile("prefetch.global.L1 [%0];" : : "l"(cursor.data + i * cursor.stride));
  }

  /// Reads at `cursor`, and moves it on to the next slice.
  template <Depth way>
  SALTUS_FORMULA void fetch(Factor<way>& cursor) {
    SALTUS_UNROLL
    for (int i = 0; i < (way == Depth::across ? N : 4); ++i) {
      const auto run = load < way == Depth::across ? 4 : N > (cursor.data + i * cursor.stride);
      SALTUS_UNROLL
      for (int j = 0; j < (way == Depth::across ? 4 : N); ++j)
        (way == Depth::across ? at[i][j] : at[j][i]) = run.at[j];
    }
    cursor = cursor.from(0, kSlice);
  }
};

struct Split {
  unsigned high[4];
  unsigned low[4];
};

SALTUS_FORMULA Split split(const float (&values)[4]) {
  Split parts;
  SALTUS_UNROLL
  for (int k = 0; k < 4; ++k) {
    parts.high[k] = (__float_as_uint(values[k]) + 0x1000U) & 0xffffe000U;  // rounded to 11 bits
    parts.low[k] = __float_as_uint(values[k] - __uint_as_float(parts.high[k]));
  }
  return parts;
}

/// sums[16 × 8] += [upper; lower][16 × 8] × right[8 × 8], from depths k and k + 1 of each lane.
SALTUS_FORMULA void multiply_add(float (&sums)[4], const unsigned* upper, const unsigned* lower,
                                 const unsigned* right, int k) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(upper[k]), "r"(lower[k]), "r"(upper[k + 1]), "r"(lower[k + 1]), "r"(right[k]),
        "r"(right[k + 1]));
}

template <int Groups>
SALTUS_FORMULA void add_slice(const Piece<Groups>& a, const Piece<4>& b, Quad (&sums)[2 * Groups]) {
  const Split columns[4] = {split(b.at[0]), split(b.at[1]), split(b.at[2]), split(b.at[3])};
  SALTUS_UNROLL
  for (int g = 0; g < Groups; ++g) {
    const Split row = split(a.at[g]);
    SALTUS_UNROLL
    for (int c = 0; c < 4; c += 2) {
      float slice[4] = {};
      SALTUS_UNROLL
      for (int k = 0; k < 4; k += 2) {  // the small parts first
        multiply_add(slice, columns[c].low, columns[c + 1].low, row.high, k);
        multiply_add(slice, columns[c].high, columns[c + 1].high, row.low, k);
      }
      multiply_add(slice, columns[c].high, columns[c + 1].high, row.high, 0);
      multiply_add(slice, columns[c].high, columns[c + 1].high, row.high, 2);
      SALTUS_UNROLL
      for (int i = 0; i < 4; ++i) sums[i % 2 * Groups + g].at[c + i / 2] += slice[i];
    }
  }
}

/// Sums the tile of Groups × kRowGroup rows and kTile columns at a corner of c. Each lane ends with
/// four columns of 2 × Groups rows, and passes them to Op::finish.
template <class Op, int Groups, class P, class... Arguments>
SALTUS_FORMULA void multiply_tile(const P& p, int row, int column, const Arguments&... arguments) {
  constexpr int kForesight = 3 * kSlice;
  const int group = static_cast<int>(threadIdx.x) % 32 / 4;
  const int member = static_cast<int>(threadIdx.x) % 4;
  auto a_cursor = p.a.from(row + Groups * group, 4 * member);
  auto b_cursor = p.b.from(column + 4 * group, 4 * member);
  Piece<Groups> a = {};  // if left unset, they would hold registers throughout the kernel
  Piece<4> b = {};
  const auto fetch = [&](int depth) {
    if (depth >= p.depth) return;
    a.fetch(a_cursor);
    b.fetch(b_cursor);
    if (depth + kForesight < p.depth) {
      a.foresee(a_cursor.from(0, kForesight - kSlice));
      b.foresee(b_cursor.from(0, kForesight - kSlice));
    }
  };
  Quad sums[2 * Groups] = {};
  fetch(0);
#pragma unroll 1
  for (int depth = 0; depth < p.depth; depth += kSlice) {
    add_slice(a, b, sums);
    fetch(depth + kSlice);
  }
  constexpr int kBatch = Groups == 1 ? 2 : 4;  // rows whose loads are in flight together
  SALTUS_UNROLL
  for (int r = 0; r < 2 * Groups; r += kBatch) {
    Op::template finish<kBatch>(row + 2 * Groups * member + r, column + 4 * group, sums + r,
                                arguments...);
  }
}

}  // namespace saltus::cuda
