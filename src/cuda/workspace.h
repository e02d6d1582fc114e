// The GPU's memory for passing a batch through a network, and the plan that points into it.
#pragma once

#include <vector>

#include "cuda/layout.h"
#include "cuda/runtime.h"

namespace saltus::cuda {

class Workspace {
 public:
  /// For batches of up to `rows`. Without optimiser settings, it only predicts.
  Workspace(const Layout& layout, float* parameters, int rows, const OptimizerSettings* settings);

  /// The network's shape and memory; what it learns from, and how, is left for the caller.
  Net net() const { return net_; }
  /// The same, as launch_wide takes it.
  Net on_host(Net net) const;
  const Stage& stage(std::size_t index) const { return stages_[index]; }

  /// With padding.
  int rows() const { return rows_; }
  /// The multiply-adds in a batch's forward pass.
  double work() const { return static_cast<double>(rows_) * static_cast<double>(net_.size); }
  /// Whether cuBLAS, on the whole GPU, beats the fused kernel.
  bool is_wide() const;

 private:
  float* buffer(int stride);
  void add_stages(const Shape& shape, bool trains);
  void connect(const Block& block, const Learnable& slot);
  Learnable learnable(const Block& block, Learnable slot, const float* ones) const;

  int rows_;
  Net net_;
  std::vector<Array<float>> buffers_;
  std::vector<Stage> stages_;
  std::vector<Learnable> learnables_;
  Array<Stage> device_stages_;
  Array<Learnable> device_learnables_;
  Array<int> first_codes_;
};

}  // namespace saltus::cuda
