// One prediction, worked through.
#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "diagnose/layers.h"
#include "model/model_data.h"
#include "saltus/lab.h"
#include "table/columns.h"

namespace saltus {
namespace {

constexpr std::size_t kMostUnitsShown = 64;

// Moves from the typical row to this one, a column at a time, and credits each column with the
// change that it makes. The mean over orders is its Shapley value, and the credits add up exactly.
template <class Output>
std::vector<double> effects_of(const ModelData& model, const std::vector<float>& row,
                               const Output& output_of) {
  const auto places = model.encoder.places();
  const std::size_t orders = 2 * std::clamp<std::size_t>(2000 / places.size(), 1, 64);
  std::vector<double> effects(places.size());
  RowList order = all_rows(places.size());
  Random random(0);
  for (std::size_t turn = 0; turn < orders; ++turn) {
    if (turn % 2 == 0) random.shuffle(order);
    std::reverse(order.begin(), order.end());  // an order and its reverse cancel most of the noise
    std::vector<float> current = model.encoder.typical_row();
    std::vector<float> path = current;
    for (const std::size_t f : order) {
      for (const std::size_t place : places[f]) current[place] = row[place];
      path.insert(path.end(), current.begin(), current.end());
    }
    const std::vector<double> outputs = output_of(path);
    for (std::size_t i = 0; i < order.size(); ++i)
      effects[order[i]] += (outputs[i + 1] - outputs[i]) / static_cast<double>(orders);
  }
  return effects;
}

std::vector<Explanation::Step> steps_of(const ModelData& model, const std::vector<float>& row) {
  const Network& network = model.networks[0];
  std::size_t units = 0;
  for (const Layer& layer : network.shape.layers) units += layer.units;
  if (model.networks.size() > 1 || units > kMostUnitsShown) return {};
  std::vector<Explanation::Step> steps;
  for (const Layer& layer : network.shape.layers) {
    const std::vector<float> sums = layer_values(network, steps.size(), row, false);
    const std::vector<float> outputs = layer_values(network, steps.size(), row, true);
    steps.push_back(
        {layer.activation, {sums.begin(), sums.end()}, {outputs.begin(), outputs.end()}});
  }
  return steps;
}

}  // namespace

Explanation explain(const Model& model, const Table& table, std::size_t row, std::size_t target) {
  const ModelData& parts = model.data();
  const Task task = model.task();
  if (row >= table.rows)
    misuse("there is no such row: {} has {}.", table.origin.name, counted(table.rows, "row"));
  if (target >= parts.target.columns.size())
    misuse("the model has only {}.", counted(parts.target.columns.size(), "target"));
  const Table one = take_rows(table, RowList{static_cast<std::uint32_t>(row)});
  const Predictions prediction = model.predict(one);
  Binding binding(parts.schema, one);
  std::vector<float> inputs(parts.encoder.width());
  BoundEncoder(parts.encoder, binding).encode(0, 1, inputs.data());

  const std::size_t chosen = task == Task::multiclass
                                 ? static_cast<std::size_t>(prediction.value(0))
                             : task == Task::binary ? parts.target.positive
                                                    : target;
  const auto output_of = [&](const std::vector<float>& rows) {
    const Predictions all = decode(parts.target, run_encoded(parts, rows), parts.target.threshold);
    std::vector<double> outputs(all.rows);
    for (std::size_t r = 0; r < all.rows; ++r)
      outputs[r] =
          all.classes > 0 ? all.probabilities[r * all.classes + chosen] : all.value(r, target);
    return outputs;
  };
  Explanation result{.row = row,
                     .inputs = parts.encoder.input_names(parts.schema),
                     .scaled = {inputs.begin(), inputs.end()},
                     .layers = steps_of(parts, inputs),
                     .output_name = model.targets()[target],
                     .output = output_of(inputs)[0],
                     .typical = output_of(parts.encoder.typical_row())[0]};
  if (task != Task::regression) {
    result.decision = prediction.label(0, target);
    result.output_name =
        "p_" + (task == Task::multilabel ? result.output_name : model.labels()[chosen]);
  }
  if (has_threshold(task)) result.threshold = parts.target.threshold;
  const std::vector<double> effects = effects_of(parts, inputs, output_of);
  for (const Feature& feature : parts.encoder.features) {
    const Column text = as_kind(binding.column(feature.column), Kind::category);
    result.cells.push_back({parts.schema.columns[feature.column].name,
                            text.codes[0] < 0 ? "" : text.categories[text.codes[0]],
                            effects[result.cells.size()]});
  }
  return result;
}

}  // namespace saltus
