#include "cuda/workspace.h"

#include <algorithm>
#include <numeric>

namespace saltus::cuda {

Workspace::Workspace(const Layout& layout, float* parameters, int rows,
                     const OptimizerSettings* settings)
    : rows_(round_up(rows, kTile)) {
  const Shape& shape = layout.shape;
  net_ = {.layers = static_cast<int>(shape.layers.size()),
          .leaky_slope = static_cast<float>(shape.leaky_slope),
          .size = layout.size,
          .parameters = parameters,
          .inputs = static_cast<int>(shape.inputs)};
  if (const auto& embedding = shape.embedding) {
    std::vector<int> first_codes(embedding->tables.size());
    std::exclusive_scan(embedding->tables.begin(), embedding->tables.end(), first_codes.begin(), 0);
    first_codes_ = Array<int>(first_codes);
    const auto tables = static_cast<int>(first_codes.size());
    net_.embedder = {net_.inputs - tables, static_cast<int>(embedding->ranks),
                     static_cast<int>(embedding->steps), tables, first_codes_.data()};
  }
  add_stages(shape, settings != nullptr);
  for (std::size_t b = 0; b < layout.blocks.size(); ++b) connect(layout.blocks[b], layout.slots[b]);
  net_.stages = (device_stages_ = Array<Stage>(stages_)).data();
  if (settings == nullptr) return;

  std::vector<float> column(static_cast<std::size_t>(rows_) * kRowGroup);
  for (std::size_t i = 0; i < column.size(); i += kRowGroup) column[i] = 1;
  const float* ones = buffers_.emplace_back(column).data();
  for (std::size_t b = 0; b < layout.blocks.size(); ++b) {
    learnables_.push_back(learnable(layout.blocks[b], layout.slots[b], ones));
    learnables_.back().rates = block_rates(*settings, b, layout.blocks[b].role);
  }
  // The tall blocks take longest, so their tiles are dealt first.
  std::stable_partition(learnables_.begin(), learnables_.end(),
                        [](const Learnable& block) { return block.input_stride > kRowGroup; });
  net_.learnable_count = static_cast<int>(learnables_.size());
  net_.learnables = (device_learnables_ = Array<Learnable>(learnables_)).data();
}

Net Workspace::on_host(Net net) const {
  net.stages = stages_.data();
  net.learnables = learnables_.data();
  return net;
}

// In the fused kernel each block reads every weight, and one warp sums a tile down the whole batch.
bool Workspace::is_wide() const { return net_.size > 2'000'000 || rows_ > 4096; }

float* Workspace::buffer(int stride) {
  return buffers_.emplace_back(static_cast<std::size_t>(rows_) * stride).data();
}

void Workspace::add_stages(const Shape& shape, bool trains) {
  for (std::size_t s = 0; s <= shape.layers.size(); ++s) {
    const Layer layer = s > 0 ? shape.layers[s - 1] : Layer{0, Activation::identity, true};
    const auto width = static_cast<int>(shape.fan_in(s));
    Stage& stage = stages_.emplace_back(
        Stage{width, round_up(width, kTile), s == shape.layers.size(), layer.activation});
    stage.values = buffer(stage.stride);
    if (!trains || (s == 0 && !shape.embedding)) continue;
    stage.deltas = buffer(stage.stride);
    if (layer.blended) stage.bends = buffer(stage.stride);
    if (!stage.is_output && (layer.blended || layer.activation != Activation::relu))
      stage.derivatives = buffer(stage.stride);
  }
}

void Workspace::connect(const Block& block, const Learnable& slot) {
  const float* values = net_.parameters + slot.offset;
  const auto offset = static_cast<int>(slot.offset);
  Stage& stage = stages_[block.layer + 1];
  Embedder& embedder = net_.embedder;
  if (block.role == Role::weight) stage.weights = values;
  if (block.role == Role::bias) stage.biases = values;
  if (block.role == Role::blend) stage.blend = values;
  if (block.role == Role::frequency) embedder.frequencies = offset;
  if (block.role == Role::phase) embedder.phases = offset;
  if (block.role == Role::mix) embedder.mix = offset;
  if (block.role == Role::steps) embedder.step_values = offset;
  if (block.role == Role::table) embedder.entries = offset;
  if (block.role == Role::scale) embedder.scales = values;
}

Learnable Workspace::learnable(const Block& block, Learnable slot, const float* ones) const {
  if (slot.input_stride == 0) return slot;
  const Stage& in = stages_[block.layer];
  const Stage& out = stages_[block.layer + 1];
  slot.inputs = block.role == Role::weight ? in.values : ones;
  slot.deltas = block.role == Role::scale   ? in.bends
                : block.role == Role::blend ? out.bends
                                            : out.deltas;
  return slot;
}

}  // namespace saltus::cuda
