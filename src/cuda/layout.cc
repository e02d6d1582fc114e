#include "cuda/layout.h"

#include <algorithm>
#include <utility>

namespace saltus::cuda {
namespace {

// Calls visit(flat offset, padded offset, count) for each run of parameters.
template <class Visit>
void for_each_row(const Layout& layout, const Visit& visit) {
  for (std::size_t b = 0; b < layout.blocks.size(); ++b) {
    const Learnable& slot = layout.slots[b];
    for (std::size_t row = 0; std::cmp_less(row, slot.rows); ++row)
      visit(layout.blocks[b].offset + row * slot.columns, slot.offset + row * slot.stride,
            slot.columns);
  }
}

}  // namespace

Layout::Layout(Shape network_shape) : shape(std::move(network_shape)) {
  for (const Block& block : blocks) {
    const bool is_tallied = !block.is_dense() && block.role != Role::scale;
    const auto rows = static_cast<int>(is_tallied ? 1 : block.rows);
    const auto columns = static_cast<int>(is_tallied ? block.size() : block.columns);
    const int height =
        is_tallied ? 0 : round_up(rows, block.role == Role::weight ? kTile : kRowGroup);
    slots.push_back({size, rows, columns, round_up(columns, kTile), height});
    size += static_cast<std::size_t>(std::max(height, 1)) * slots.back().stride;
    if (is_tallied) tallied = size;
  }
}

std::vector<float> Layout::pack(std::span<const float> flat) const {
  std::vector<float> padded(size);
  if (flat.empty()) return padded;
  for_each_row(*this, [&](std::size_t from, std::size_t to, std::size_t count) {
    std::copy_n(&flat[from], count, &padded[to]);
  });
  return padded;
}

std::vector<float> Layout::unpack(std::span<const float> padded) const {
  std::vector<float> flat(blocks.back().offset + blocks.back().size());
  for_each_row(*this, [&](std::size_t to, std::size_t from, std::size_t count) {
    std::copy_n(&padded[from], count, &flat[to]);
  });
  return flat;
}

}  // namespace saltus::cuda
