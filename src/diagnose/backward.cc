// One row's backward pass, from the same engine that trains.
#include "base/fail.h"
#include "diagnose/layers.h"
#include "model/dataset.h"
#include "table/columns.h"
#include "table/lookup.h"

namespace saltus {
namespace {

// A bias's gradient is its unit's error, so a network without biases is given zeros.
Network with_biases(const Network& network) {
  Network result{network.shape, {}};
  result.shape.bias = true;
  for (const Block& block : blocks_of(result.shape)) {
    append(result.parameters, network.block(block.role, block.layer));
    result.parameters.resize(block.offset + block.size());
  }
  return result;
}

LayerWeights weights_of(const Network& network, std::size_t layer, bool has_biases,
                        double factor = 1) {
  const std::size_t units = network.shape.layers[layer].units;
  LayerWeights result;
  for (std::size_t i = 0; const float weight : network.block(Role::weight, layer)) {
    if (i++ % units == 0) result.weights.emplace_back();
    result.weights.back().push_back(factor * weight);
  }
  for (const float bias : has_biases ? network.block(Role::bias, layer) : std::span<const float>())
    result.biases.push_back(factor * bias);
  return result;
}

std::vector<double> widened(std::span<const float> values) {
  return {values.begin(), values.end()};
}

std::vector<double> derivatives_at(const Network& network, std::size_t layer,
                                   const std::vector<float>& sums) {
  std::vector<float> values(sums.size());
  std::vector<float> slopes(sums.size());
  evaluate_activation<float>(network.shape.layers[layer].activation, network.shape.leaky_slope,
                             sums, values, slopes);
  for (std::size_t unit = 0; const float blend : network.block(Role::blend, layer)) {
    slopes[unit] = 1 + blend * (slopes[unit] - 1);
    ++unit;
  }
  return widened(slopes);
}

}  // namespace

BackwardPass backpropagate(const Model& model, const Table& table, std::size_t row) {
  constexpr std::size_t kMostParameters = 1'000'000;
  const ModelData& parts = model.data();
  if (parts.networks.size() > 1 || parts.networks[0].shape.embedding ||
      parts.networks[0].parameters.size() > kMostParameters) {
    misuse("{} shows one network without embeddings, of up to {}. Train with {}.",
           option("backward"), counted(kMostParameters, "parameter"), option("recipe", "plain"));
  }
  if (row >= table.rows)
    misuse("there is no such row: {} has {}.", table.origin.name, counted(table.rows, "row"));
  const Table one = take_rows(table, RowList{static_cast<std::uint32_t>(row)});
  Binding binding(parts.schema, one);
  if (labelled_rows(parts.target, read_labels(parts.target, binding)).empty())
    fail("{}: the row has no target, so it has no error to pass back.", place_of(table, row));
  Dataset data;
  Weighting weighting{parts.weighting.classes, 1};
  Workers alone(1);
  const RowList rows = data.append(parts, one, weighting, alone);
  data.weights.clear();

  const Network network = with_biases(parts.networks[0]);
  Network gradient = network;
  const auto learner =
      make_learner<float>(network.shape, objective_for(parts.settings), {}, {network.parameters});
  BackwardPass pass{parts.settings.loss, parts.settings.label_smoothing > 0, widened(data.targets),
                    learner->gradient(data.examples(), rows, gradient.parameters, alone),
                    parts.settings.learning_rate};
  if (parts.target.task == Task::multiclass) {
    pass.targets.assign(parts.target.outputs(), 0);
    pass.targets[static_cast<std::size_t>(data.targets[0])] = 1;
  }
  const bool has_biases = parts.networks[0].shape.bias;
  for (std::size_t l = 0; l < network.shape.layers.size(); ++l) {
    const std::vector<float> sums = layer_values(network, l, data.inputs, false);
    pass.layers.push_back({network.shape.layers[l].activation,
                           l == 0 ? widened(data.inputs) : pass.layers.back().outputs,
                           widened(sums), widened(layer_values(network, l, data.inputs, true)),
                           derivatives_at(network, l, sums), widened(gradient.block(Role::bias, l)),
                           weights_of(network, l, has_biases), weights_of(gradient, l, has_biases),
                           weights_of(gradient, l, has_biases, -pass.learning_rate)});
  }
  return pass;
}

}  // namespace saltus
