// The forward and backward pass over one block of rows, with all the memory that it needs.
#pragma once

#include <optional>
#include <vector>

#include "cpu/embedder.h"

namespace saltus::cpu {

/// Dropout masks are windows, at random offsets, on one table of uniform numbers.
template <class T>
struct Noise {
  static constexpr std::size_t kOffsets = 2048;

  T rate = 0;
  const T* table = nullptr;  // [kOffsets + the widest layer]
  Random random{0};
};

enum class Use {
  predicting,
  training,
  deferring,  // training that may leave the weights' gradient for later
};

template <class T>
class Pass {
 public:
  Pass(const Layout<T>& layout, std::size_t most_rows, Use use);

  /// The rows in a block: as many as stay in cache, up to `most_rows`.
  std::size_t capacity() const { return capacity_; }

  void load(const Inputs<T>& inputs, std::size_t first, std::size_t count);
  /// Takes `rows`, and starts fetching `upcoming`.
  void load(const Examples<T>& examples, RowSpan rows, RowSpan upcoming);

  /// Writes the activations of `layer`, [rows, units].
  void predict(const T* parameters, std::size_t layer, T* out);
  /// Runs forward, and returns the weighted sum of the rows' losses.
  double loss(const T* parameters, const Objective& objective, T scale, Noise<T>& noise);
  /// After `loss`: writes the gradient of `scale` times that sum, or adds it to `gradient`. With
  /// `defers`, the part of weights that are not turned, and of their biases, is left for
  /// weigh_rows.
  void backward(const T* parameters, const T* transposed, T* gradient, bool accumulate,
                bool defers);
  /// After `backward`: some rows of the gradient of a layer's weights, where the biases follow the
  /// last row. Threads may call it at once.
  void weigh_rows(std::size_t layer, std::size_t first, std::size_t count, Matrix<T> to,
                  bool accumulate) const;

 private:
  /// What enters a layer; each is [capacity, stride].
  struct Stage {
    std::size_t width = 0;
    std::size_t padded = 0;
    std::size_t stride = 0;
    bool is_bare = false;  // in this pass
    Buffer<T> values;      // with a 1 after each row, for the bias
    Buffer<T> sums;        // only when blended
    Buffer<T> slopes;
    Buffer<T> kept;       // the deltas, unless they replace the values
    T* deltas = nullptr;  // d loss / d sums
  };

  template <class Rows>
  void load_inputs(const Inputs<T>& inputs, std::size_t count, const Rows& row_at);
  void complete(const T* parameters, std::size_t layer);
  void sum(const T* parameters, std::size_t layer, T* sums, Epilogue<T> epilogue);
  void run_hidden(const T* parameters, std::size_t layer, Noise<T>& noise);
  Units<T> run_to_head(const T* parameters, Noise<T>& noise);
  void weigh(std::size_t layer, Matrix<T> gradient, bool accumulate);
  void weigh_turned(T* gradient, bool accumulate);
  void propagate(const T* parameters, const T* transposed, std::size_t layer, T* gradient,
                 bool accumulate);

  const Layout<T>& layout_;
  const Kernels<T>& kernel_;
  bool trains_;
  std::size_t capacity_;
  std::size_t rows_ = 0;
  std::vector<Stage> stages_;  // the inputs, then each layer's output
  std::optional<Embedder<T>> embedder_;
  Matrix<T> inputs_;  // where rows are loaded
  std::vector<std::uint32_t> offsets_;
  Buffer<T> turned_;  // some of a gradient, transposed

  // The output layer, as [outputs, head_stride_].
  std::size_t head_stride_;
  Buffer<T> head_sums_, head_values_, head_slopes_, targets_, weights_;
};

}  // namespace saltus::cpu
