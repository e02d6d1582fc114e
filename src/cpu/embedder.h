// The part of a pass that comes before the dense layers: learned embeddings, and a learned scale.
#pragma once

#include "cpu/layout.h"

namespace saltus::cpu {

template <class T>
class Embedder {
 public:
  /// `stride` is that of the first dense layer's inputs.
  Embedder(const Layout<T>& layout, std::size_t capacity, std::size_t stride);

  /// Where a block's input rows are to be put.
  Matrix<T> inputs() { return {inputs_.data(), input_stride_}; }
  void forward(const T* parameters, std::size_t rows, T* out);
  /// Adds to `gradient`. `deltas` holds d loss / d out, and is overwritten.
  void backward(const T* parameters, std::size_t rows, T* deltas, T* gradient);

 private:
  template <class Visit>
  void for_each_piece(std::size_t rows, const Visit& visit);
  template <class Visit>
  void for_each_lookup(std::size_t rows, const Visit& visit);
  template <class U>
  Periodic<U> waves(U* base) const;

  const Layout<T>& layout_;
  const Embedding& embedding_;
  std::size_t direct_;  // inputs that pass straight through; the ranks are the last of them
  std::size_t input_stride_;
  std::size_t stride_;
  Buffer<T> inputs_;
  Buffer<T> unscaled_;  // [rows, stride_]
};

}  // namespace saltus::cpu
