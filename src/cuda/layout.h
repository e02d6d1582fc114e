// Where each block of parameters lies once it is padded for the kernels.
#pragma once

#include <span>
#include <vector>

#include "cuda/plan.h"

namespace saltus::cuda {

struct Layout {
  explicit Layout(Shape network_shape);

  /// An empty `flat` gives zeros.
  std::vector<float> pack(std::span<const float> flat) const;
  std::vector<float> unpack(std::span<const float> padded) const;

  Shape shape;
  std::vector<Block> blocks = blocks_of(shape);
  std::vector<Learnable> slots;  // one for each block, without pointers or a rates
  std::size_t size = 0;
  std::size_t tallied = 0;  // the blocks whose gradient is tallied come first, and end here
};

}  // namespace saltus::cuda
