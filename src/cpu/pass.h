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
  deferring,  // training that leaves the gradient of weights that are not turned, and of their
              // biases, to weigh_rows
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
  Pass(const Layout<T>& layout, std::size_t most_rows, Use use);

  /// The rows in a block: as many as stay in cache, up to `most_rows`.
  std::size_t capacity() const { return capacity_; }

  void load(const Inputs<T>& inputs, std::size_t first, std::size_t count);
  /// Takes `rows`, and starts fetching `upcoming`.
  void load(const Examples<T>& examples, RowSpan rows, RowSpan upcoming);

  /// Writes the activations of `layer`, [rows, units].
  void predict(const T* parameters, std::size_t layer, T* out);

  // Training calls these in turn. If it defers, threads may share a layer that is not turned, each
  // with a slice of the values or deltas that come of it.
  void begin(const T* parameters, Noise<T>& noise);
  void forward(const T* parameters, std::size_t layer, Share share = {});
  /// Returns the weighted sum of the rows' losses. The gradient is of that sum times `scale`.
  double judge(const Objective& objective, T scale);
  void backward(const Tape<T>& tape, std::size_t layer, Share share = {});
  void end(const Tape<T>& tape);

  /// After `backward`: some rows of the gradient of a layer's weights, where the biases follow the
  /// last row. Threads may call it at once.
  void weigh_rows(std::size_t layer, std::size_t first, std::size_t count, Matrix<T> to,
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
    bool is_bare = false;  // in this pass
    Buffer<T> values;      // with a 1 after each row, for the bias
    Buffer<T> sums;        // only when blended
    Buffer<T> slopes;
    std::vector<std::uint32_t> offsets;  // for dropout
    Buffer<T> kept;                      // the deltas, unless they replace the values
    T* deltas = nullptr;                 // d loss / d sums
  };

  template <class Rows>
  void load_inputs(const Inputs<T>& inputs, std::size_t count, const Rows& row_at);
  void end_rows(Stage& stage);
  void activate(const T* parameters, std::size_t layer, Slice slice);
  Units<T> head();
  void weigh(std::size_t layer, Matrix<T> gradient, bool accumulate);
  void weigh_turned(T* gradient, bool accumulate);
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
  Buffer<T> band_;  // some of a gradient, transposed

  // The output layer, as [outputs, head_stride_].
  std::size_t head_stride_;
  Buffer<T> head_sums_, head_values_, head_slopes_, targets_, weights_;
};

}  // namespace saltus::cpu
