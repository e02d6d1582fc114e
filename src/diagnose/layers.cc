#include "diagnose/layers.h"

#include <algorithm>
#include <cmath>

#include "features/sample.h"
#include "network/catalogue.h"

namespace saltus {
namespace {

constexpr double kDeadSlope = 1e-3;
constexpr double kSaturatedSlope = 0.05;  // of the function's steepest
constexpr double kSaturatedRows = 0.9;

Distribution distribution_of(const std::vector<float>& all) {
  constexpr std::size_t kBins = 40;
  constexpr std::size_t kMostValues = 2000;
  Random random(0);
  std::vector<double> values(std::min(all.size(), kMostValues));
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = all[values.size() < all.size() ? random.below(all.size()) : i];
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return {};
  std::sort(values.begin(), values.end());
  const Moments moments = moments_of(values);
  Distribution result{moments.mean, moments.deviation, quantile_of(values, 0.005),
                      quantile_of(values, 0.995), std::vector<double>(kBins)};
  const double width = std::max(result.high - result.low, 1e-30);
  for (const double value : values) {
    const double bin = std::clamp((value - result.low) / width * kBins, 0.0, kBins - 1.0);
    result.histogram[static_cast<std::size_t>(bin)] += 1 / static_cast<double>(values.size());
  }
  return result;
}

// `blends` is empty for a layer that has none.
void count_flat_units(const std::vector<float>& sums, std::span<const float> blends,
                      LayerReport& report) {
  const ActivationFacts& facts = facts_of(report.activation);
  report.dead = report.saturated = 0;
  if (facts.flatness == Flatness::none) return;
  std::vector<float> values(sums.size());
  std::vector<float> slopes(sums.size());
  evaluate_activation<float>(report.activation, 0, sums, values, slopes);
  const bool dies = facts.flatness == Flatness::dies;
  const double limit = dies ? kDeadSlope : kSaturatedSlope * facts.steepest;
  std::vector<std::size_t> flat_rows(report.units);
  for (std::size_t first = 0; first < slopes.size(); first += report.units) {
    for (std::size_t unit = 0; unit < report.units; ++unit) {
      const float slope = slopes[first + unit];
      flat_rows[unit] +=
          std::abs(blends.empty() ? slope : 1 + blends[unit] * (slope - 1)) < limit ? 1 : 0;
    }
  }
  const double needed = (dies ? 1 : kSaturatedRows) * static_cast<double>(slopes.size()) /
                        static_cast<double>(report.units);
  const auto flat = std::count_if(flat_rows.begin(), flat_rows.end(),
                                  [&](auto rows) { return static_cast<double>(rows) >= needed; });
  (dies ? report.dead : report.saturated) =
      static_cast<double>(flat) / static_cast<double>(report.units);
}

void measure_gradients(const Network& network, const Objective& objective,
                       const Examples<float>& examples, RowSpan rows,
                       std::vector<LayerReport>& reports) {
  std::vector<float> gradient(network.parameters.size());
  Workers alone(1);
  make_learner<float>(network.shape, objective, {.batch_size = rows.size(), .alone = false},
                      {network.parameters})
      ->gradient(examples, rows, gradient, alone);
  for (const Block& block : blocks_of(network.shape)) {
    if (block.role == Role::weight)
      reports[block.layer].gradient = root_mean_square(block.in(std::span(gradient)));
  }
}

}  // namespace

std::vector<float> layer_values(const Network& network, std::size_t layer,
                                const std::vector<float>& inputs, bool activated) {
  const Shape shape = activated ? network.shape : up_to_sums(network.shape, layer);
  const std::size_t rows = inputs.size() / shape.inputs;
  std::vector<float> values(rows * shape.layers[layer].units);
  const auto predictor = make_predictor<float>(shape, network.parameters);
  predictor->forward({inputs.data()}, 0, rows, layer, values.data(), *predictor->scratch(rows));
  return values;
}

std::vector<LayerReport> outline_layers(const Shape& shape) {
  std::vector<LayerReport> reports;
  for (const Layer& layer : shape.layers)
    reports.push_back({shape.fan_in(reports.size()), layer.units, layer.activation});
  return reports;
}

std::vector<LayerReport> measure_layers(const Network& network, const Objective& objective,
                                        const Examples<float>& examples, RowSpan rows,
                                        Workers& workers) {
  const Shape& shape = network.shape;
  const std::vector<float> inputs = examples.inputs.take(shape.inputs, rows);
  std::vector<LayerReport> reports = outline_layers(shape);
  workers.for_each(reports.size() + 1, [&](std::size_t job, std::size_t /*part*/) {
    if (job == 0) return measure_gradients(network, objective, examples, rows, reports);
    const std::size_t layer = reports.size() - job;  // the longest jobs first
    const std::vector<float> sums = layer_values(network, layer, inputs, false);
    reports[layer].sums = distribution_of(sums);
    reports[layer].outputs = distribution_of(layer_values(network, layer, inputs, true));
    if (job > 1) count_flat_units(sums, network.block(Role::blend, layer), reports[layer]);
  });
  return reports;
}

}  // namespace saltus
