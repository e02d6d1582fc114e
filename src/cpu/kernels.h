// The vector kernels, as a table of functions chosen once for the processor.
// Every matrix is row-major and aligned, with rows padded to whole vectors, so there are no tails.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "formulas/scalars.h"

namespace saltus::cpu {

template <class T>
struct Matrix {
  T* data = nullptr;
  std::size_t stride = 0;

  T* row(std::size_t index) const { return data + index * stride; }
  operator Matrix<const T>() const { return {data, stride}; }
};

struct Extent {
  std::size_t rows = 0;
  std::size_t columns = 0;
};

/// What is done to a product's results before they are stored.
template <class T>
struct Epilogue {
  enum Kind {
    none,
    rectify,  // ReLU
    scale,    // by the operand
    gate,     // zero where the operand is not above zero
  } kind = none;
  const T* operand = nullptr;  // laid out as the sums are
};

/// A deeper product may store parts of its sums, so they must not lie on its operand.
constexpr std::size_t kMostDepthInPlace = 32;

/// c[m][n] = Σ a[m × a_row + k × a_step] × b[k][n], summed in the order of k whatever the extent.
/// One of a_row and a_step is 1, and a vector may be read from any element of a.
template <class T>
struct Product {
  const T* a = nullptr;
  std::size_t a_row = 0;
  std::size_t a_step = 0;
  Matrix<const T> b{};
  Matrix<T> c{};
  Extent extent{};  // of c
  std::size_t depth = 0;
  bool accumulate = false;  // start from what c holds
  Epilogue<T> epilogue{};
  /// kPackedSize floats of scratch, or null. With it, a and b are rounded to bf16, though the sums
  /// are still floats.
  T* packed = nullptr;
};

constexpr std::size_t kPackedSize = 80 * 1024;

/// The values of a layer's units, each [rows, units] with one stride. `preactivations` may be
/// `values`.
template <class T>
struct Units {
  T* preactivations = nullptr;
  T* values = nullptr;
  T* derivatives = nullptr;  // d value / d sum; null when only predicting
  std::size_t stride = 0;
  Extent extent{};
};

/// Row r drops the units where noise[offsets[r] + unit] is below the rate.
template <class T>
struct Dropout {
  T rate = 0;
  const T* noise = nullptr;
  const std::uint32_t* offsets = nullptr;
};

/// The output layer, transposed so that vectors run across rows however few outputs there are.
template <class T>
struct Head {
  Activation activation = Activation::identity;
  T leaky_slope = 0;
  Units<T> units{};            // [outputs, rows]; the loss leaves its gradient in `preactivations`
  const T* targets = nullptr;  // [outputs, rows], or for softmax [rows]
  const T* weights = nullptr;  // [rows]; 0 in the padding
};

/// The parameters of the periodic embedding, each with a column for each rank.
template <class T>
struct Periodic {
  Matrix<T> frequencies;
  Matrix<T> phases;
  Matrix<T> mix;  // [waves × outputs]
};

/// A gradient in parts, which are added in order.
template <class T>
struct Shards {
  T* first = nullptr;
  std::size_t count = 1;
  std::size_t spacing = 0;
};

template <class T>
struct Update {
  Rule<T> rule{};
  T* parameters = nullptr;
  T* first_moments = nullptr;
  T* second_moments = nullptr;
  Shards<T> gradient{};
  std::size_t stride = 0;
  Extent extent{};
  bool sums_squares = false;
};

template <class T>
struct Kernels {
  const char* name;
  std::size_t padding;  // rows are padded to a multiple of this power of two

  bool (*standardise)(const Cells<T>&, Matrix<float> to);
  void (*multiply)(const Product<T>&);
  /// c[m][n] = Σ a[m][k] × b[n][k] + offsets[m], for a few m. The offsets may be null. The depth
  /// is padded, and so is n, to four.
  void (*multiply_rows)(Matrix<const T> a, Matrix<const T> b, const T* offsets, Matrix<T> c, Extent,
                        std::size_t depth);
  /// The extent is that of `from`, and need not be padded.
  void (*transpose)(Matrix<const T> from, Matrix<T> to, Extent);
  /// Softmax runs down the columns, as in a Head, and gives no derivatives.
  void (*activate)(Activation, T leaky_slope, const Units<T>&);
  /// Blends values with their pre-activations by `amounts` and drops some; either may be absent.
  /// With derivatives, it leaves d value / d amount in `preactivations`.
  void (*blend_and_drop)(const T* amounts, const Dropout<T>&, const Units<T>&);
  /// totals[n] += Σ a[m][n] × b[m][n], then a[m][n] ×= factor[m][n]. b has the stride of a.
  void (*chain)(Matrix<T> a, const T* b, Matrix<const T> factor, T* totals, Extent);
  /// The extent is [rows, ranks], unpadded. Each row of `out` needs a vector of room at its end.
  void (*periodic_forward)(const Periodic<const T>&, Matrix<const T> ranks, Matrix<T> out, Extent);
  /// Adds to the gradient.
  void (*periodic_backward)(const Periodic<const T>&, Matrix<const T> ranks, Matrix<const T> deltas,
                            const Periodic<T>& gradient, Extent);
  /// Multiplies each column by its factor.
  void (*scale)(Matrix<const T> from, const T* factors, Matrix<T> to, Extent);
  /// Returns the weighted sum of the rows' losses; the gradient is of that sum times `scale`.
  double (*loss)(const Head<T>&, const Objective&, T scale);
  /// Adds the shards into the first, and returns the sum of its squares.
  T (*gather)(const Shards<T>&, std::size_t stride, Extent);
  /// One optimiser step. Returns the sum of the squares of the new parameters if asked, or else 0.
  T (*update)(const Update<T>&);
  /// For benchmarks: does `turns` rounds of independent multiply-adds, and returns the operations
  /// done.
  double (*saturate)(std::size_t turns);
  /// The same in bf16; null if the processor has no instruction for that.
  double (*saturate_bf16)(std::size_t turns);
};

template <class T>
const Kernels<T>& kernels();

/// Calls `work` once with each instruction set that this processor has in force.
void for_each_instruction_set(const std::function<void()>& work);

}  // namespace saltus::cpu
