#include "train/monotone.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/fail.h"

namespace saltus {
namespace {

struct Interval {
  float low = -INFINITY, high = INFINITY;
};

constexpr Interval kZero{0, 0};

Interval slopes_of(Activation activation, double leaky_slope) {
  std::vector<float> points(1601);
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = static_cast<float>(i) / 100 - 8;
  std::vector<float> values(points.size());
  std::vector<float> slopes(points.size());
  evaluate_activation<float>(activation, leaky_slope, points, values, slopes);
  return {std::ranges::min(slopes), std::ranges::max(slopes)};
}

// A blend `a` gives the slope 1 + a (f' - 1), which these keep from going below zero. The margins
// are for slopes between the points that were tried.
Interval blends_for(Interval slopes) { return {0, slopes.low >= 0 ? 1 : 0.99F / (1 - slopes.low)}; }

class BoundsBuilder {
 public:
  explicit BoundsBuilder(const Shape& shape)
      : shape_(shape), has_free_(std::ranges::count(shape.directions, 0) > 0) {}

  Bounds build() const {
    Bounds bounds;
    for (const Block& block : blocks_of(shape_)) {
      const Layer& layer = shape_.layers[block.layer];
      const Interval slopes = slopes_of(layer.activation, shape_.leaky_slope);
      if (slopes.low < 0 && !layer.blended) {
        misuse(
            "{} needs an activation that never falls, and {} does. Choose another, such as relu.",
            option("monotone"), name_of(layer.activation));
      }
      for (std::size_t i = 0; i < block.size(); ++i) {
        const auto [low, high] = bounds_of(block, i / block.columns, i % block.columns, slopes);
        bounds.lows.push_back(low);
        bounds.highs.push_back(high);
      }
    }
    return bounds;
  }

 private:
  // The direction of what enters a layer. The layer after the last is the outputs.
  int direction(std::size_t layer, std::size_t unit) const {
    if (layer == 0) return unit < passed_ ? shape_.directions[unit] : 0;
    if (layer == shape_.layers.size()) return 1;
    return std::array{1, -1, 0, 0}[unit % (has_free_ ? 4 : 2)];
  }

  // The embedding of a constrained rank could have any shape, so it stays zero.
  Interval embedding_of(std::size_t rank) const {
    const std::size_t ranks = shape_.embedding->ranks;
    return direction(0, passed_ - ranks + rank % ranks) != 0 ? kZero : Interval();
  }

  Interval bounds_of(const Block& block, std::size_t row, std::size_t column,
                     Interval slopes) const {
    if (block.role == Role::mix) return embedding_of(column);
    if (block.role == Role::steps) return embedding_of(row);
    if (block.role == Role::scale && direction(0, column) != 0) return {.low = 0};
    if (!block.is_dense()) return {};
    const int to = direction(block.layer + 1, column);
    if (block.role == Role::blend && to != 0) return blends_for(slopes);
    if (block.role != Role::weight || direction(block.layer, row) == 0) return {};
    const int sign = direction(block.layer, row) * to;
    return sign > 0 ? Interval{.low = 0} : sign < 0 ? Interval{.high = 0} : kZero;
  }

  const Shape& shape_;
  bool has_free_;
  // The inputs that reach the first layer as they are, which is all but the codes.
  std::size_t passed_ = shape_.inputs - (shape_.embedding ? shape_.embedding->tables.size() : 0);
};

}  // namespace

Bounds monotone_bounds(const Shape& shape) {
  return shape.directions.empty() ? Bounds() : BoundsBuilder(shape).build();
}

}  // namespace saltus
