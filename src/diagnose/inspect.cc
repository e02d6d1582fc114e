#include <algorithm>
#include <cmath>

#include "base/cores.h"
#include "diagnose/findings.h"
#include "diagnose/layers.h"
#include "model/scorer.h"
#include "saltus/lab.h"
#include "table/columns.h"

namespace saltus {
namespace {

constexpr std::size_t kMostRows = 2000;

std::vector<ColumnEffect> importance_of(const ModelData& model, const Dataset& data, RowSpan all,
                                        Workers& workers) {
  const auto places = model.encoder.places();
  const RowSpan rows =
      all.first(std::min(all.size(), std::max<std::size_t>(100'000 / places.size(), 100)));
  const std::size_t width = model.encoder.width();
  const std::vector<float> inputs = take_rows(data.inputs, width, rows);
  const Truth truth = take_rows(data.truth, model.target.columns.size(), rows);
  const auto skill_on = [&](const std::vector<float>& some) {
    const Predictions predictions =
        decode(model.target, run_encoded(model, some), model.target.threshold);
    return score(model.target, model.schema, predictions, truth).skill.value_or(0);
  };
  const double whole = skill_on(inputs);
  std::vector<ColumnEffect> effects(places.size());
  workers.for_each(places.size(), [&](std::size_t f, std::size_t /*part*/) {
    std::vector<float> shuffled = inputs;
    // The rows are in a random order, so a neighbour will do.
    for (std::size_t r = 0; r < rows.size(); ++r) {
      for (const std::size_t place : places[f])
        shuffled[r * width + place] = inputs[(r + 1) % rows.size() * width + place];
    }
    effects[f] = {model.schema.columns[model.encoder.features[f].column].name,
                  whole - skill_on(shuffled)};
  });
  std::stable_sort(effects.begin(), effects.end(),
                   [](const auto& a, const auto& b) { return a.effect > b.effect; });
  return effects;
}

std::vector<double> grid_lines(const Feature& feature) {
  std::vector<double> lines(Surface::kSide);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    lines[i] = std::lerp(feature.low, feature.high,
                         1.2 * static_cast<double>(i) / (Surface::kSide - 1) - 0.1);
  }
  return lines;
}

std::optional<Surface> surface_of(const Model& model, const Table& table, const Dataset& data,
                                  RowSpan rows) {
  const ModelData& parts = model.data();
  const auto& features = parts.encoder.features;
  const auto is_plottable = [&](const Feature& f) {
    return parts.schema.columns[f.column].kind == Kind::number && f.low < f.high &&
           f.high - f.low < 1e100;
  };
  if (features.size() != 2 || !is_plottable(features[0]) || !is_plottable(features[1]))
    return std::nullopt;
  Surface surface{grid_lines(features[0]), grid_lines(features[1])};
  std::vector<double> xs;
  std::vector<double> ys;
  for (const double y : surface.y) {
    xs.insert(xs.end(), surface.x.begin(), surface.x.end());
    ys.insert(ys.end(), surface.x.size(), y);
  }
  const Names names = model.features();
  const Predictions grid =
      model.predict(Table{{number_column(names[0], xs), number_column(names[1], ys)}});
  for (std::size_t cell = 0; cell < grid.rows; ++cell) {
    surface.values.push_back(grid.value(cell));
    if (grid.classes == 0) continue;
    const double* own = &grid.probabilities[cell * grid.classes];
    surface.confidence.push_back(grid.targets > 1
                                     ? std::max(*own, 1 - *own)
                                     : own[static_cast<std::size_t>(grid.value(cell))]);
  }
  Binding binding(parts.schema, table);
  const Numbers& x = binding.column(features[0].column).numbers;
  const Numbers& y = binding.column(features[1].column).numbers;
  for (const std::size_t row : rows.first(std::min<std::size_t>(rows.size(), 400))) {
    surface.rows.push_back({x[row], y[row], data.truth[row * grid.targets]});
  }
  return surface;
}

}  // namespace

Inspection inspect(const Model& model) {
  const ModelData& parts = model.data();
  Inspection result{model, parts.networks.size()};
  for (const Network& network : parts.networks) result.parameters += network.parameters.size();
  result.inputs = parts.encoder.input_names(parts.schema);
  result.layers = outline_layers(parts.networks[0].shape);
  result.findings = findings_in_scores(parts, nullptr);
  return result;
}

Inspection inspect(const Model& model, const Table& table) {
  Inspection result = inspect(model);
  result.scores = model.evaluate(table);
  ModelData parts = model.data();
  parts.options.sample_weight.clear();
  parts.options.class_weight.clear();
  Binding binding(parts.schema, table);
  const Truth truth = read_truth(parts.target, binding);
  RowList known = rows_with_truth(parts.target, truth);
  const bool has_no_negatives = parts.target.has_classes() || parts.options.loss == Loss::poisson;
  std::erase_if(known, [&](std::size_t row) {
    const auto cells =
        std::span(truth).subspan(row * parts.target.columns.size(), parts.target.columns.size());
    return has_no_negatives && *std::min_element(cells.begin(), cells.end()) < 0;
  });
  const Table sample = take_rows(table, some_of(known, kMostRows));
  Workers workers(thread_count(0));
  Dataset data;
  const RowList rows = data.append(parts, sample, workers);
  result.layers = measure_layers(parts.networks[0], objective_for(parts.options), data.examples(),
                                 rows, workers);
  result.findings = diagnose(parts, result.layers, *result.scores, data, rows, workers);
  result.importance = importance_of(parts, data, rows, workers);
  result.surface = surface_of(model, sample, data, rows);
  return result;
}

}  // namespace saltus
