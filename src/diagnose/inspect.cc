#include <algorithm>
#include <cmath>

#include "base/cores.h"
#include "base/fail.h"
#include "diagnose/drift.h"
#include "diagnose/effects.h"
#include "diagnose/findings.h"
#include "diagnose/layers.h"
#include "model/column_groups.h"
#include "model/scorer.h"
#include "saltus/lab.h"
#include "table/columns.h"
#include "table/lookup.h"

namespace saltus {
namespace {

constexpr std::size_t kMostRows = 2000;

// The model's features on the chosen rows.
Table features_on(Binding& binding, RowSpan rows) {
  Table sample{.rows = rows.size()};
  for (const std::size_t c : binding.schema().inputs()) {
    sample.columns.push_back(take_rows(binding.column(c), rows));
    sample.columns.back().name = binding.schema().columns[c].name;
  }
  return sample;
}

// The table's rows are in a random order, so a column is shuffled by moving its cells up by one.
std::vector<ColumnEffect> importance_of(const Model& model, const Table& table, const Dataset& data,
                                        const PredictOptions& options, Workers& workers) {
  const ModelData& parts = model.data();
  const std::vector<std::size_t> inputs = parts.schema.inputs();
  const RowList rows =
      all_rows(std::min(table.rows, std::max<std::size_t>(100'000 / inputs.size(), 100)));
  RowList moved = rows;
  std::rotate(moved.begin(), moved.begin() + 1, moved.end());
  Binding binding(parts.schema, table);
  const Table sample = features_on(binding, rows);
  const Dataset known = data.targets_of(rows);
  const auto skill_without = [&](std::size_t first, std::size_t end, std::size_t thread) {
    const PredictOptions alone{.threads = 1,
                               .interrupted = thread == 0 ? options.interrupted : nullptr,
                               .device = options.device};
    Table shuffled = sample;
    for (std::size_t c = first; c < end; ++c)
      shuffled.columns[c] = take_rows(sample.columns[c], moved);
    Scorer scorer(parts);
    scorer.add(model.predict(shuffled, alone), known);
    return scorer.finish().skill.value_or(0);
  };
  const double whole = skill_without(0, 0, 0);
  const auto skill_lost = [&](auto... arguments) { return whole - skill_without(arguments...); };
  std::vector<ColumnEffect> effects;
  for (const ColumnGroup& group : group_columns(inputs.size(), workers, skill_lost)) {
    for (std::size_t c = group.first; c < group.end; ++c)
      effects.push_back({sample.columns[c].name, group.effect_of_each()});
  }
  std::stable_sort(effects.begin(), effects.end(),
                   [](const auto& a, const auto& b) { return a.effect > b.effect; });
  return effects;
}

std::vector<double> grid_lines(const SchemaColumn& feature) {
  std::vector<double> lines(Surface::kSide);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    lines[i] = std::lerp(feature.low, feature.high,
                         1.2 * static_cast<double>(i) / (Surface::kSide - 1) - 0.1);
  }
  return lines;
}

std::optional<Surface> surface_of(const Model& model, const Table& table, const Dataset& data,
                                  RowSpan rows, const PredictOptions& options) {
  const ModelData& parts = model.data();
  const std::vector<std::size_t> inputs = parts.schema.inputs();
  const auto is_plottable = [&](std::size_t c) {
    const SchemaColumn& column = parts.schema.columns[c];
    return column.kind == Kind::number && column.low < column.high &&
           column.high - column.low < 1e100;
  };
  if (inputs.size() != 2 || !std::ranges::all_of(inputs, is_plottable)) return std::nullopt;

  Surface surface{grid_lines(parts.schema.columns[inputs[0]]),
                  grid_lines(parts.schema.columns[inputs[1]])};
  std::vector<double> xs;
  std::vector<double> ys;
  for (const double y : surface.y) {
    xs.insert(xs.end(), surface.x.begin(), surface.x.end());
    ys.insert(ys.end(), surface.x.size(), y);
  }
  const Names names = model.features();
  const Predictions grid =
      model.predict(Table{{number_column(names[0], xs), number_column(names[1], ys)}}, options);
  for (std::size_t cell = 0; cell < grid.rows; ++cell) {
    surface.values.push_back(grid.value(cell));
    if (grid.classes == 0) continue;
    const double* own = &grid.probabilities[cell * grid.classes];
    surface.confidence.push_back(grid.targets > 1
                                     ? std::max(*own, 1 - *own)
                                     : own[static_cast<std::size_t>(grid.value(cell))]);
  }
  Binding binding(parts.schema, table);
  const Numbers& x = binding.column(inputs[0]).numbers;
  const Numbers& y = binding.column(inputs[1]).numbers;
  for (const std::size_t row : rows.first(std::min<std::size_t>(rows.size(), 400))) {
    surface.rows.push_back({x[row], y[row], data.labels[row * grid.targets]});
  }
  return surface;
}

// Of the most important columns: on these rows if they have a target, and otherwise in training.
std::vector<PartialDependence> effects_of(const Inspection& inspection, Binding& binding,
                                          const PredictOptions& options) {
  constexpr std::size_t kMostEffects = 6;
  const Model& model = inspection.model;
  const Names names = model.features();
  RowList order = all_rows(names.size());
  if (!inspection.importance.empty()) {
    const auto places = match_names(names_in(inspection.importance), names);
    std::ranges::transform(places, order.begin(), [](auto place) { return *place; });
  } else if (!model.importance().empty()) {
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t f) { return model.importance()[f]; });
  }
  const Table sample = features_on(binding, some_of(all_rows(binding.table().rows), kMostRows));
  std::vector<PartialDependence> effects;
  for (std::size_t place = 0; place < order.size() && effects.size() < kMostEffects; ++place) {
    if (auto effect = partial_dependence(model, sample, order[place], options))
      effects.push_back(std::move(*effect));
  }
  return effects;
}

// Adds all that needs the rows' targets.
void score(Inspection& result, Binding& binding, const Labels& labels,
           const PredictOptions& options, Workers& workers) {
  const Model& model = result.model;
  const ModelData& parts = model.data();
  result.scores = model.evaluate(binding.table(), options);
  const Table sample = take_rows(binding.table(), some_of(known_rows(parts, labels), kMostRows));
  Weighting weighting{parts.weighting.classes};
  Dataset data;
  const RowList rows = data.append(parts, sample, weighting, workers);
  result.layers = measure_layers(parts.networks[0], objective_for(parts.settings), data.examples(),
                                 rows, workers);
  result.findings = diagnose(parts, result.layers, *result.scores, data, rows, workers);
  result.importance = importance_of(model, sample, data, options, workers);
  result.surface = surface_of(model, sample, data, rows, options);
}

}  // namespace

Inspection inspect(const Model& model) {
  const ModelData& parts = model.data();
  Inspection result{model, parts.networks.size()};
  for (const Network& network : parts.networks) result.parameters += network.parameters.size();
  result.inputs = parts.encoder.input_names;
  for (const SchemaColumn& column : parts.schema.columns) {
    if (!column.categories.empty())
      append(result.text[column.name] = column.categories, column.variants);
  }
  for (const TargetColumn& target : parts.target.columns) {
    if (!target.labels.empty())
      result.text[parts.schema.columns[target.column].name] = target.labels;
  }
  result.layers = outline_layers(parts.networks[0].shape);
  result.findings = findings_in_scores(parts, nullptr);
  return result;
}

Inspection inspect(const Model& model, const Table& table, const PredictOptions& options) {
  if (table.rows == 0) fail("{} has a header, but no rows.", table.origin.name);
  Inspection result = inspect(model);
  std::tie(result.source, result.rows) = std::tie(table.origin.name, table.rows);
  const ModelData& parts = model.data();
  Binding binding(parts.schema, table);
  Workers workers(thread_count(options.threads));
  const auto is_there = [&](const TargetColumn& target) { return binding.has(target.column); };
  const Labels labels = std::ranges::any_of(parts.target.columns, is_there)
                            ? read_labels(parts.target, binding)
                            : Labels();
  if (!labelled_rows(parts.target, labels).empty())
    score(result, binding, labels, options, workers);
  result.warnings =
      result.scores ? result.scores->warnings : model.predict(table, options).warnings;
  result.effects = effects_of(result, binding, options);
  if (!parts.profile.counts.empty()) {
    append(result.findings, findings_of_drift(parts, binding, workers));
  } else if (!result.scores) {
    fail(
        "{} has no target to score, and the model has no record of its training rows to tell drift "
        "by. Train it anew.",
        table.origin.name);
  }
  return result;
}

}  // namespace saltus
