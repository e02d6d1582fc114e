// A network as plain data: its shape, and one flat array of parameters.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "saltus/choices.h"

namespace saltus {

struct Layer {
  std::size_t units = 0;
  Activation activation = Activation::identity;
  /// Each unit gives z + a (f(z) - z), and learns its own a. On ReLU, that is PReLU.
  bool blended = false;
};

/// What comes before the dense layers. A row of inputs is [plain numbers, ranks, category codes].
/// It becomes [plain numbers, ranks, each rank's outputs, each category's outputs], and then each
/// of those is multiplied by a learned scale.
struct Embedding {
  /// An output of rank r is Σ mix × cos(2π (frequency × r + phase)) over the waves, plus a learned
  /// function of r that is linear between evenly spaced steps. Output o of all ranks comes first.
  static constexpr std::size_t kWaves = 8;
  static constexpr std::size_t kRankOutputs = 3;
  static constexpr double kRankLimit = 1.7;  // so that even ranks have a variance near 1
  static constexpr std::size_t kCategoryOutputs = 8;

  std::size_t ranks = 0;
  std::size_t steps = 0;
  std::vector<std::size_t> tables{};  // the number of codes of each category
};

struct Shape {
  std::size_t inputs = 0;
  std::vector<Layer> layers{};  // the hidden layers, then the output layer
  bool bias = true;
  double leaky_slope = kLeakySlope;
  std::optional<Embedding> embedding{};
  /// Empty, or for each input: 1 if the outputs never fall as it rises, -1 if they never rise, and
  /// 0 if they are free. Training keeps to it, as train/monotone.h explains.
  std::vector<int> directions{};

  std::size_t outputs() const { return layers.back().units; }
  std::size_t fan_in(std::size_t layer) const;
};

Layer hidden_layer(std::size_t units, Activation activation);

enum class Role { weight, bias, blend, frequency, phase, mix, steps, table, scale };

/// One row-major matrix of the flat array. docs/model-format.md gives each role's shape.
struct Block {
  Role role = Role::weight;
  std::size_t layer = 0;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t offset = 0;

  std::size_t size() const { return rows * columns; }
  bool is_dense() const { return role <= Role::blend; }
  /// "layer0.weight", "embedding.scale"
  std::string name() const;
  template <class T>
  std::span<T> in(std::span<T> parameters) const {
    return parameters.subspan(offset, size());
  }
};

/// In the order of the flat array.
std::vector<Block> blocks_of(const Shape& shape);
std::size_t parameter_count(const Shape& shape);
/// Throws if `copies` networks of this shape are malformed or past the limits.
void check_shape(const Shape& shape, std::size_t copies);

double root_mean_square(std::span<const float> values);

/// The network as far as a layer's sums. Its parameters are a prefix of the whole's.
Shape up_to_sums(Shape shape, std::size_t layer);

struct Network {
  Shape shape;
  std::vector<float> parameters;

  /// Empty if there is no such block.
  std::span<const float> block(Role role, std::size_t layer = 0) const;
};

}  // namespace saltus
