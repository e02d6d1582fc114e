// A network as plain data: its shape, and one flat array of parameters.
#pragma once

#include <cstddef>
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

struct Shape {
  std::size_t inputs = 0;
  std::vector<Layer> layers{};  // the hidden layers, then the output layer
  bool bias = true;
  double leaky_slope = 0.01;

  std::size_t outputs() const { return layers.back().units; }
  std::size_t fan_in(std::size_t layer) const {
    return layer == 0 ? inputs : layers[layer - 1].units;
  }
};

Layer hidden_layer(std::size_t units, Activation activation);

enum class Role { weight, bias, blend };

/// One row-major matrix of the flat array. Weights are [fan_in, units]; the rest are [1, units].
struct Block {
  Role role = Role::weight;
  std::size_t layer = 0;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t offset = 0;

  std::size_t size() const { return rows * columns; }
  /// "layer0.weight"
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

struct Network {
  Shape shape;
  std::vector<float> parameters;
};

}  // namespace saltus
