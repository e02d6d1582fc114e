#include "cpu/embedder.h"

#include <algorithm>

namespace saltus::cpu {

template <class T>
Embedder<T>::Embedder(const Layout<T>& layout, std::size_t capacity, std::size_t stride)
    : layout_(layout),
      embedding_(*layout.shape.embedding),
      direct_(layout.shape.inputs - embedding_.tables.size()),
      input_stride_(layout.pad(layout.shape.inputs) + layout.kernel.padding),
      stride_(stride),
      inputs_(capacity * input_stride_),
      unscaled_(capacity * stride) {}

template <class T>
template <class U>
Periodic<U> Embedder<T>::waves(U* base) const {
  const EmbeddingSlots& slots = layout_.embedding;
  return {slots.frequencies.in(base), slots.phases.in(base), slots.mix.in(base)};
}

// Calls visit(output, step, share): an output of a rank lies `share` of the way from the parameter
// at `step` to the next.
template <class T>
template <class Visit>
void Embedder<T>::for_each_piece(std::size_t rows, const Visit& visit) {
  if (embedding_.steps == 0) return;
  const std::size_t ranks = embedding_.ranks;
  const Slot slot = layout_.embedding.steps;
  for (std::size_t row = 0; row < rows; ++row) {
    const T* rank = &inputs_[row * input_stride_ + direct_ - ranks];
    for (std::size_t r = 0; r < ranks; ++r) {
      const auto [below, share] = LinearPiece(rank[r], static_cast<int>(embedding_.steps));
      for (std::size_t o = 0; o < Embedding::kRankOutputs; ++o) {
        visit(row * stride_ + direct_ + o * ranks + r,
              slot.offset + (o * ranks + r) * slot.stride + below, share);
      }
    }
  }
}

// Calls visit(output, entry) for the first of each looked-up category's outputs.
template <class T>
template <class Visit>
void Embedder<T>::for_each_lookup(std::size_t rows, const Visit& visit) {
  const Slot slot = layout_.embedding.table;
  for (std::size_t row = 0; row < rows; ++row) {
    std::size_t output = row * stride_ + direct_ + Embedding::kRankOutputs * embedding_.ranks;
    std::size_t first_entry = 0;
    const T* code = &inputs_[row * input_stride_ + direct_];
    for (const std::size_t entries : embedding_.tables) {
      visit(output, slot.offset + (first_entry + static_cast<int>(*code++)) * slot.stride);
      output += Embedding::kCategoryOutputs;
      first_entry += entries;
    }
  }
}

template <class T>
void Embedder<T>::forward(const T* parameters, std::size_t rows, T* out) {
  T* unscaled = unscaled_.data();
  for (std::size_t row = 0; row < rows; ++row) {
    copy_row(&inputs_[row * input_stride_], direct_, unscaled + row * stride_);
  }
  layout_.kernel.periodic_forward(waves(parameters),
                                  {&inputs_[direct_ - embedding_.ranks], input_stride_},
                                  {unscaled + direct_, stride_}, {rows, embedding_.ranks});
  for_each_piece(rows, [&](std::size_t output, std::size_t step, T share) {
    unscaled[output] += parameters[step] + share * (parameters[step + 1] - parameters[step]);
  });
  for_each_lookup(rows, [&](std::size_t output, std::size_t entry) {
    std::copy_n(parameters + entry, Embedding::kCategoryOutputs, unscaled + output);
  });
  const Slot scales = layout_.embedding.scales;
  layout_.kernel.scale({unscaled, stride_}, parameters + scales.offset, {out, stride_},
                       {rows, scales.columns});
}

template <class T>
void Embedder<T>::backward(const T* parameters, std::size_t rows, T* deltas, T* gradient) {
  const Slot scales = layout_.embedding.scales;
  layout_.kernel.chain({deltas, stride_}, unscaled_.data(), {parameters + scales.offset, 0},
                       gradient + scales.offset, {rows, scales.columns});
  layout_.kernel.periodic_backward(
      waves(parameters), {&inputs_[direct_ - embedding_.ranks], input_stride_},
      {deltas + direct_, stride_}, waves(gradient), {rows, embedding_.ranks});
  for_each_piece(rows, [&](std::size_t output, std::size_t step, T share) {
    const T upper = share * deltas[output];
    gradient[step] += deltas[output] - upper;
    gradient[step + 1] += upper;
  });
  for_each_lookup(rows, [&](std::size_t output, std::size_t entry) {
    for (std::size_t i = 0; i < Embedding::kCategoryOutputs; ++i)
      gradient[entry + i] += deltas[output + i];
  });
}

template class Embedder<float>;
template class Embedder<double>;

}  // namespace saltus::cpu
