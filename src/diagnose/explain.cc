// One prediction, worked through.
#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "diagnose/layers.h"
#include "model/contributions.h"
#include "saltus/lab.h"
#include "table/cast.h"
#include "table/columns.h"
#include "table/lookup.h"

namespace saltus {
namespace {

constexpr std::size_t kMostUnitsShown = 64;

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

Explanation explain(const Model& model, const Table& table, std::size_t row, std::size_t target,
                    const PredictOptions& options) {
  const ModelData& parts = model.data();
  const Task task = model.task();
  if (row >= table.rows)
    misuse("there is no such row: {} has {}.", table.origin.name, counted(table.rows, "row"));
  check_target(parts.target, target);
  const Table one = take_rows(table, RowList{static_cast<std::uint32_t>(row)});
  const Predictions prediction = model.predict(one, options);
  Binding binding(parts.schema, one);
  std::vector<float> inputs(parts.encoder.width());
  BoundEncoder(parts.encoder, binding).encode(0, 1, inputs.data());

  const std::size_t chosen = explained_output(parts.target, prediction, 0, target);
  const std::vector<double> effects = model.contributions(one, target, options);
  Explanation result{.row = row,
                     .inputs = parts.encoder.input_names,
                     .scaled = {inputs.begin(), inputs.end()},
                     .layers = steps_of(parts, inputs),
                     .output_name = model.targets()[target],
                     .output = task == Task::regression ? prediction.value(0, target)
                                                        : prediction.probabilities[chosen],
                     .typical = effects.back()};
  if (task != Task::regression) {
    result.decision = prediction.label(0, target);
    result.output_name =
        "p_" + (task == Task::multilabel ? result.output_name : model.labels()[chosen]);
  }
  if (has_threshold(task)) result.threshold = threshold_for(parts, options);
  for (const std::size_t c : parts.schema.inputs()) {
    const Column text = cast(binding.column(c), Kind::category);
    const bool is_blank =
        text.codes[0] < 0 ||
        binding.match(text, parts.schema.columns[c].categories)[text.codes[0]] == kMissingCode;
    result.cells.push_back({parts.schema.columns[c].name,
                            is_blank ? "" : text.categories[text.codes[0]],
                            effects[result.cells.size()]});
  }
  return result;
}

}  // namespace saltus
