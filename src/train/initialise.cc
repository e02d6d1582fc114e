#include "train/initialise.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/files.h"
#include "base/json.h"
#include "base/limits.h"
#include "network/catalogue.h"
#include "saltus/train.h"

namespace saltus {
namespace {

void draw_weights(std::span<float> weights, const Block& block, Init init, double gain,
                  Random& random) {
  const auto fan_in = static_cast<double>(block.rows);
  if (init == Init::suited && gain == 0) init = Init::glorot;
  const double limit =
      init == Init::glorot ? std::sqrt(6 / (fan_in + static_cast<double>(block.columns))) : 0.5;
  const double deviation =
      init == Init::normal ? 0.1 : std::sqrt((init == Init::he ? 2 : gain) / fan_in);
  for (float& weight : weights) {
    // Uniform draws of the same variance serve the suited kind as well, at a tenth of the cost.
    if (init == Init::suited) {
      weight = static_cast<float>(deviation * std::numbers::sqrt3 * random.uniform(-1, 1));
    } else if (init == Init::glorot || init == Init::uniform) {
      weight = static_cast<float>(random.uniform(-limit, limit));
    } else {
      weight = static_cast<float>(deviation * random.normal());
    }
  }
}

void copy_given(std::span<float> out, const Block& block, const LayerWeights& given) {
  if (block.role == Role::bias && given.biases.empty()) return;
  const auto& rows =
      block.role == Role::weight ? given.weights : std::vector<std::vector<double>>{given.biases};
  const auto fits = [&](const std::vector<double>& row) { return row.size() == block.columns; };
  if (rows.size() != block.rows || !std::all_of(rows.begin(), rows.end(), fits)) {
    misuse("the given {} must be {} of {}.", block.name(), counted(block.rows, "row"),
           counted(block.columns, "number"));
  }
  for (std::size_t i = 0; i < block.size(); ++i) {
    out[i] = static_cast<float>(rows[i / block.columns][i % block.columns]);
    if (!std::isfinite(out[i])) misuse("the given {} must be finite.", block.name());
  }
}

void check_given(const Shape& shape, const std::vector<LayerWeights>& given) {
  if (given.size() != shape.layers.size()) {
    misuse("weights are given for {}, but the network has {} with its output.",
           counted(given.size(), "layer"), shape.layers.size());
  }
  const auto has_biases = [](const LayerWeights& layer) { return !layer.biases.empty(); };
  if (!shape.bias && std::any_of(given.begin(), given.end(), has_biases))
    misuse("biases are given, but --bias is off.");
}

}  // namespace

std::vector<float> initial_parameters(const Shape& shape, const TrainOptions& settings,
                                      Random random) {
  if (!settings.weights.empty()) check_given(shape, settings.weights);
  std::vector<float> parameters(parameter_count(shape));
  for (const Block& block : blocks_of(shape)) {
    const std::span<float> values = block.in(std::span(parameters));
    const Activation activation = shape.layers[block.layer].activation;
    if (block.role == Role::blend) {
      std::fill(values.begin(), values.end(), activation == Activation::prelu ? 0.75F : 1.0F);
    } else if (!settings.weights.empty()) {
      copy_given(values, block, settings.weights[block.layer]);
    } else if (block.role == Role::weight) {
      draw_weights(values, block, *settings.init, facts_of(activation).gain, random);
    }
  }
  return parameters;
}

std::vector<LayerWeights> read_weights(const std::filesystem::path& path) {
  try {
    const Json document = Json::parse(read_file(path, limits::kModelBytes));
    std::vector<LayerWeights> layers;
    for (const Json& entry : document) {
      LayerWeights& layer = layers.emplace_back();
      entry.at("weights").get_to(layer.weights);
      if (entry.contains("biases")) entry.at("biases").get_to(layer.biases);
    }
    if (layers.empty()) fail("{} holds no layers.", printable(path.string()));
    return layers;
  } catch (const Json::exception& error) {
    fail(
        R"({} must be a JSON list of layers, like [{{"weights": [[0.3], [0.2]], "biases": [0]}}]: {})",
        printable(path.string()), printable(error.what()));
  }
}

}  // namespace saltus
