// The forward and backward pass over one block of rows, with all the memory that it needs.
#pragma once

#include <optional>
#include <vector>

#include "cpu/embedder.h"

namespace saltus::cpu {

/// Dropout masks are windows, at random offsets, on one table of uniform numbers.
template <class T>
struct DropoutNoise {
  static constexpr std::size_t kOffsets = 2048;

  T rate = 0;
  const T* table = nullptr;  // [kOffsets + the widest layer]
  Random random{0};
};

enum class Use {
  predicting,
  training,
  deferring,  // training in which the optimiser computes most weights' gradient, as it needs them
};

/// One thread's share of some work.
struct Share {
  std::size_t part = 0;
  std::size_t parts = 1;
};

/// What the backward pass reads, and where it writes the gradient or adds to it.
template <class T>
struct Tape {
  const T* parameters = nullptr;
  const T* transposed = nullptr;
  T* gradient = nullptr;
  bool accumulate = false;
};

/// Small networks keep a block's activations in L1. Large ones cannot, and do better to use each
/// weight on many rows once it is fetched.
template <class T>
std::size_t block_rows(const Layout<T>& layout) {
  return layout.size * sizeof(T) <= 16384 ? 48 : 144;
}

template <class T>
class Pass {
 public:
  Pass(const Layout<T>& layout, std::size_t most_rows, Use use,
       Precision precision = Precision::f32);

  /// The rows in a block: as many as stay in cache, up to `most_rows`.
  std::size_t capacity() const { return capacity_; }

  void load(const Inputs<T>& inputs, std::size_t first, std::size_t count);
  /// Takes `rows`, and starts fetching `upcoming`.
  void load(const Examples<T>& examples, RowSpan rows, RowSpan upcoming);

  /// Writes the activations of `layer`, [rows, units].
  void predict(const T* parameters, std::size_t layer, T* out);

  // Training calls these in order. With Use::deferring, threads may share a layer that is not
  // transposed: each computes a slice of its outputs or deltas.
  void begin(const T* parameters, DropoutNoise<T>& noise);
  void forward(const T* parameters, std::size_t layer, Share share = {});
  /// Returns the weighted sum of the rows' losses. The gradient is of that sum times `scale`.
  double loss_and_deltas(const Objective& objective, T scale);
  void backward(const Tape<T>& tape, std::size_t layer, Share share = {});
  void end(const Tape<T>& tape);

  /// After `backward`: some rows of the gradient of a layer's weights, where the biases follow the
  /// last row. Threads may call it at once.
  void weight_gradient_rows(std::size_t layer, std::size_t first, std::size_t count, Matrix<T> to,
                            bool accumulate) const;

 private:
  /// Some columns of a Stage.
  struct Slice {
    std::size_t first = 0;
    std::size_t count = 0;
  };

  /// What enters a layer; each is [capacity, stride].
  struct Stage {
    Slice slice(Share share) const;

    std::size_t width = 0;
    std::size_t padded = 0;
    std::size_t stride = 0;
    bool is_fused_relu = false;  // ReLU is applied as the product is stored
    Buffer<T> values;            // with a 1 after each row, for the bias
    Buffer<T> preactivations;    // only when blended
    Buffer<T> derivatives;
    std::vector<std::uint32_t> offsets;  // for dropout
    Buffer<T> kept;                      // the deltas, unless they replace the values
    T* deltas = nullptr;                 // d loss / d preactivations
  };

  template <class Rows>
  void load_inputs(const Inputs<T>& inputs, std::size_t count, const Rows& row_at);
  void end_rows(Stage& stage);
  void activate(const T* parameters, std::size_t layer, Slice slice);
  T* packed_for(std::size_t layer) const;
  Units<T> head();
  void weight_gradient(std::size_t layer, Matrix<T> gradient, bool accumulate);
  void transposed_weight_gradient(T* gradient, bool accumulate);
  void propagate(const Tape<T>& tape, std::size_t layer, Slice slice);

  const Layout<T>& layout_;
  const Kernels<T>& kernel_;
  Use use_;
  std::size_t capacity_;
  std::size_t rows_ = 0;
  std::vector<Stage> stages_;  // the inputs, then each layer's output
  std::optional<Embedder<T>> embedder_;
  Matrix<T> inputs_;  // where rows are loaded
  Dropout<T> dropout_;
  mutable Buffer<T> packed_;  // for products in bf16, which only one thread's pass has
  Buffer<T> band_;            // some of a gradient, transposed

  // The output layer, as [outputs, head_stride_].
  std::size_t head_stride_;
  Buffer<T> logits_, head_values_, head_derivatives_, targets_, weights_;
};

}  // namespace saltus::cpu
