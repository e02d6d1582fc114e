// One prediction, worked through.
#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "diagnose/groups.h"
#include "diagnose/layers.h"
#include "model/model_data.h"
#include "saltus/lab.h"
#include "table/cast.h"
#include "table/columns.h"
#include "table/lookup.h"

namespace saltus {
namespace {

constexpr std::size_t kMostUnitsShown = 64;

// The model's inputs in two rows: a typical one, of training's average numbers and no particular
// categories, and then the bound table's only row.
Table typical_and_actual(Binding& binding) {
  Table table = empty_inputs(binding.schema());
  table.rows = 2;
  auto column = table.columns.begin();
  for (const std::size_t c : binding.schema().inputs()) {
    const Column& actual = binding.column(c);
    if (actual.kind == Kind::category) {
      const auto unknown = static_cast<std::int32_t>(column->categories.size() - 1);
      column->codes = {unknown, actual.codes[0] < 0 ? -1 : unknown + 1 + actual.codes[0]};
      append(column->categories, actual.categories);
    } else {
      column->numbers = std::vector{binding.schema().columns[c].typical, actual.numbers[0]};
    }
    ++column;
  }
  return table;
}

// So many rows, whose cells are the actual row's where `is_actual(row, column)`, and else typical.
template <class Test>
Table mixtures(const Table& pair, std::size_t rows, const Test& is_actual) {
  Table table{.rows = rows};
  RowList choices(rows);
  for (std::size_t c = 0; c < pair.columns.size(); ++c) {
    for (std::size_t row = 0; row < rows; ++row) choices[row] = is_actual(row, c) ? 1 : 0;
    table.columns.push_back(take_rows(pair.columns[c], choices));
  }
  return table;
}

// Moves from the typical row to the actual one, a group of columns at a time, and credits each with
// the change that it makes. The mean over orders is its Shapley value, and the credits add up.
template <class Output>
std::vector<double> effects_of(const Table& pair, const Output& output_of) {
  const std::size_t columns = pair.columns.size();
  constexpr std::size_t kMostGroups = 128;
  Workers alone(1);
  const auto groups =
      group_columns(columns, kMostGroups, alone, [&](auto first, auto end, auto /*thread*/) {
        if (columns <= kMostGroups) return 0.0;
        const auto outputs = output_of(
            mixtures(pair, 2, [&](auto row, auto c) { return row == 1 || c < first || c >= end; }));
        return outputs[1] - outputs[0];
      });
  const std::size_t orders = 2 * std::clamp<std::size_t>(2000 / columns, 1, 64);
  std::vector<double> effects(columns);
  RowList order = all_rows(groups.size());
  RowList step_of(columns);
  Random random(0);
  for (std::size_t turn = 0; turn < orders; ++turn) {
    if (turn % 2 == 0) random.shuffle(order);
    std::reverse(order.begin(), order.end());  // an order and its reverse cancel most of the noise
    for (std::uint32_t step = 0; step < order.size(); ++step)
      std::fill(step_of.begin() + groups[order[step]].first,
                step_of.begin() + groups[order[step]].end, step);
    const auto outputs = output_of(
        mixtures(pair, order.size() + 1, [&](auto row, auto c) { return step_of[c] < row; }));
    for (std::size_t c = 0; c < columns; ++c) {
      ColumnGroup group = groups[order[step_of[c]]];
      group.effect = outputs[step_of[c] + 1] - outputs[step_of[c]];
      effects[c] += group.effect_of_each() / static_cast<double>(orders);
    }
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

Explanation explain(const Model& model, const Table& table, std::size_t row, std::size_t target,
                    const PredictOptions& options) {
  const ModelData& parts = model.data();
  const Task task = model.task();
  if (row >= table.rows)
    misuse("there is no such row: {} has {}.", table.origin.name, counted(table.rows, "row"));
  if (target >= parts.target.columns.size())
    misuse("the model has only {}.", counted(parts.target.columns.size(), "target"));
  const Table one = take_rows(table, RowList{static_cast<std::uint32_t>(row)});
  const Predictions prediction = model.predict(one, options);
  Binding binding(parts.schema, one);
  std::vector<float> inputs(parts.encoder.width());
  BoundEncoder(parts.encoder, binding).encode(0, 1, inputs.data());

  const std::size_t chosen = task == Task::multiclass
                                 ? static_cast<std::size_t>(prediction.value(0))
                             : task == Task::binary ? parts.target.positive
                                                    : target;
  const auto output_of = [&](const Table& rows) {
    const Predictions all = model.predict(rows, options);
    std::vector<double> outputs(all.rows);
    for (std::size_t r = 0; r < all.rows; ++r)
      outputs[r] =
          all.classes > 0 ? all.probabilities[r * all.classes + chosen] : all.value(r, target);
    return outputs;
  };
  const Table pair = typical_and_actual(binding);
  const std::vector<double> ends = output_of(pair);
  Explanation result{.row = row,
                     .inputs = parts.encoder.input_names,
                     .scaled = {inputs.begin(), inputs.end()},
                     .layers = steps_of(parts, inputs),
                     .output_name = model.targets()[target],
                     .output = ends[1],
                     .typical = ends[0]};
  if (task != Task::regression) {
    result.decision = prediction.label(0, target);
    result.output_name =
        "p_" + (task == Task::multilabel ? result.output_name : model.labels()[chosen]);
  }
  if (has_threshold(task)) result.threshold = threshold_for(parts, options);
  const std::vector<double> effects = effects_of(pair, output_of);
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
