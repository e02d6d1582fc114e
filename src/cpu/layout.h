// Where each block of parameters lies once its rows are padded for the kernels. Parameters,
// gradients and moments all share one layout, and their padding stays zero.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "cpu/buffer.h"
#include "cpu/kernels.h"

namespace saltus::cpu {

struct Slot {
  std::size_t offset = 0;
  std::size_t stride = 0;
  std::size_t columns = 0;  // padded

  template <class T>
  Matrix<T> in(T* base) const {
    return {base + offset, stride};
  }
};

struct LayerSlots {
  Slot weights;  // [fan_in, units]; or, if transposed, [units, fan_in]
  Slot biases;  // unless those are transposed, their next row: the weights of a constant input of 1
  Slot blend;
  Slot transposed;  // [units, fan_in], in an array of their own
};

struct EmbeddingSlots {
  Slot frequencies, phases, mix, steps, table, scales;
};

template <class T>
struct Layout {
  explicit Layout(Shape network_shape) : shape(std::move(network_shape)) {
    for (const Block& block : blocks) {
      if (block.role != Role::bias) size = round_up(size, kCacheLine / sizeof(T));
      slots.push_back(is_transposed(block) ? place(size, block.columns, block.rows, 1)
                                           : place(size, block.rows, block.columns));
      LayerSlots& layer = layers[block.layer];
      if (block.role == Role::bias) layer.biases = slots.back();
      if (block.role == Role::blend) layer.blend = slots.back();
      if (block.role == Role::frequency) embedding.frequencies = slots.back();
      if (block.role == Role::phase) embedding.phases = slots.back();
      if (block.role == Role::mix) embedding.mix = slots.back();
      if (block.role == Role::steps) embedding.steps = slots.back();
      if (block.role == Role::table) embedding.table = slots.back();
      if (block.role == Role::scale) embedding.scales = slots.back();
      if (block.role != Role::weight) continue;
      layer.weights = slots.back();
      if ((block.layer > 0 || shape.embedding) && !is_transposed(block))
        layer.transposed = place(transposed_size, pad(block.columns), block.rows);
    }
    size = round_up(size, kCacheLine / sizeof(T));
  }

  std::size_t pad(std::size_t count) const {
    return (count + kernel.padding - 1) & -kernel.padding;
  }

  /// An output layer whose units would leave half a vector empty keeps its weights transposed.
  bool is_transposed(std::size_t layer) const {
    return layer + 1 == layers.size() && 2 * shape.outputs() <= kernel.padding;
  }
  bool is_transposed(const Block& block) const {
    return block.role == Role::weight && is_transposed(block.layer);
  }

  /// An empty `flat` gives zeros.
  Buffer<T> pack(std::span<const T> flat) const {
    Buffer<T> padded(size);
    if (flat.empty()) return padded;
    for_each_run([&](std::size_t from, std::size_t to, std::size_t count) {
      std::copy_n(&flat[from], count, &padded[to]);
    });
    return padded;
  }

  std::vector<T> unpack(const T* padded) const {
    std::vector<T> flat(blocks.back().offset + blocks.back().size());
    for_each_run([&](std::size_t to, std::size_t from, std::size_t count) {
      std::copy_n(padded + from, count, &flat[to]);
    });
    return flat;
  }

  const Kernels<T>& kernel = kernels<T>();
  Shape shape;
  std::vector<Block> blocks = blocks_of(shape);
  std::vector<Slot> slots;  // one for each block
  std::vector<LayerSlots> layers = std::vector<LayerSlots>(shape.layers.size());
  EmbeddingSlots embedding;  // these come before all the layers
  std::size_t size = 0;
  std::size_t transposed_size = 0;

 private:
  Slot place(std::size_t& end, std::size_t rows, std::size_t columns, std::size_t spare = 0) const {
    const Slot slot{end, stride_for<T>(pad(columns + spare)), pad(columns)};
    end += rows * slot.stride;
    return slot;
  }

  /// Calls visit(flat, padded, count) for the places of parameters that are neighbours in both.
  template <class Visit>
  void for_each_run(const Visit& visit) const {
    for (std::size_t b = 0; b < blocks.size(); ++b) {
      const Block& block = blocks[b];
      const Slot& slot = slots[b];
      for (std::size_t row = 0; row < block.rows; ++row) {
        const std::size_t flat = block.offset + row * block.columns;
        if (!is_transposed(block)) {
          visit(flat, slot.offset + row * slot.stride, block.columns);
          continue;
        }
        for (std::size_t c = 0; c < block.columns; ++c)
          visit(flat + c, slot.offset + c * slot.stride + row, 1);
      }
    }
  }
};

}  // namespace saltus::cpu
