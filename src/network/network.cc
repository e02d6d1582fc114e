#include "network/network.h"

#include <cmath>
#include <numeric>

#include "base/fail.h"
#include "base/limits.h"

namespace saltus {

Layer hidden_layer(std::size_t units, Activation activation) {
  return {units, activation, activation == Activation::prelu};
}

std::size_t Shape::fan_in(std::size_t layer) const {
  if (layer > 0) return layers[layer - 1].units;
  if (!embedding) return inputs;
  return inputs + Embedding::kRankOutputs * embedding->ranks +
         (Embedding::kCategoryOutputs - 1) * embedding->tables.size();
}

std::string Block::name() const {
  constexpr auto kRoles =
      spellings("weight", "bias", "blend", "frequency", "phase", "mix", "steps", "table", "scale");
  const std::string_view part = kRoles.at(static_cast<std::size_t>(role));
  return is_dense() ? fmt::format("layer{}.{}", layer, part) : fmt::format("embedding.{}", part);
}

std::vector<Block> blocks_of(const Shape& shape) {
  std::vector<Block> blocks;
  std::size_t offset = 0;
  const auto add = [&](Role role, std::size_t layer, std::size_t rows, std::size_t columns) {
    if (rows * columns > 0) blocks.push_back({role, layer, rows, columns, offset});
    offset += rows * columns;
  };
  if (const auto& embedding = shape.embedding) {
    add(Role::frequency, 0, Embedding::kWaves, embedding->ranks);
    add(Role::phase, 0, Embedding::kWaves, embedding->ranks);
    add(Role::mix, 0, Embedding::kWaves * Embedding::kRankOutputs, embedding->ranks);
    if (embedding->steps > 0)
      add(Role::steps, 0, Embedding::kRankOutputs * embedding->ranks, embedding->steps + 1);
    add(Role::table, 0, std::reduce(embedding->tables.begin(), embedding->tables.end()),
        Embedding::kCategoryOutputs);
    add(Role::scale, 0, 1, shape.fan_in(0));
  }
  for (std::size_t l = 0; l < shape.layers.size(); ++l) {
    const Layer& layer = shape.layers[l];
    add(Role::weight, l, shape.fan_in(l), layer.units);
    if (shape.bias) add(Role::bias, l, 1, layer.units);
    if (layer.blended) add(Role::blend, l, 1, layer.units);
  }
  return blocks;
}

std::size_t parameter_count(const Shape& shape) {
  const Block last = blocks_of(shape).back();
  return last.offset + last.size();
}

double root_mean_square(std::span<const float> values) {
  double squares = 0;
  for (const double value : values) squares += value * value;
  return std::sqrt(squares / static_cast<double>(values.size()));
}

Shape up_to_sums(Shape shape, std::size_t layer) {
  shape.layers.resize(layer + 1);
  shape.layers.back() = {shape.outputs(), Activation::identity};
  return shape;
}

std::span<const float> Network::block(Role role, std::size_t layer) const {
  for (const Block& found : blocks_of(shape)) {
    if (found.role == role && found.layer == layer) return found.in(std::span(parameters));
  }
  return {};
}

void check_shape(const Shape& shape, std::size_t copies) {
  if (shape.layers.empty() || shape.layers.size() > limits::kLayers) {
    misuse("a network has from 1 to {}. Change {}.", counted(limits::kLayers, "layer"),
           option("layers"));
  }
  for (std::size_t l = 0; l <= shape.layers.size(); ++l) {
    if (shape.fan_in(l) == 0 || shape.fan_in(l) > limits::kUnits) {
      misuse("a layer has from 1 to {}, not {}. Change {}, or {} some columns.",
             counted(limits::kUnits, "unit"), grouped(shape.fan_in(l)), option("layers"),
             option("ignore"));
    }
  }
  for (std::size_t l = 0; l + 1 < shape.layers.size(); ++l) {
    const Activation activation = shape.layers[l].activation;
    if (is_output_only(activation)) {
      misuse("{} suits only the output layer. Choose another {}.", name_of(activation),
             option("activation"));
    }
  }
  if (shape.layers.back().blended || shape.layers.back().activation == Activation::prelu) {
    misuse("prelu suits only hidden layers. Use {}.", option("output_activation", "leaky_relu"));
  }
  if (shape.embedding && shape.embedding->steps > limits::kUnits)
    misuse("the embedding has too many steps.");
  if (parameter_count(shape) > limits::kParameters / copies) {
    misuse("the model would have {}, past the limit of {}. Use smaller {}, or fewer {}.",
           counted(parameter_count(shape) * copies, "parameter"), grouped(limits::kParameters),
           option("layers"), option("members"));
  }
}

}  // namespace saltus
