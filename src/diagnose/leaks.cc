#include "diagnose/leaks.h"

#include <algorithm>

namespace saltus {
namespace {

// Sorts the rows by one input, and sees how much less the target varies between neighbours than
// between any two rows: 1 if the input gives it away, and near 0 if it tells nothing.
double skill_of_neighbours(const Target& target, std::vector<std::pair<double, double>>& pairs) {
  const auto variation = [&] {
    double total = 0;
    for (std::size_t i = 1; i < pairs.size(); ++i) {
      const double step = pairs[i].second - pairs[i - 1].second;
      total += target.has_classes() ? (step != 0 ? 1 : 0) : step * step;
    }
    return total;
  };
  const double by_chance = variation();
  std::stable_sort(pairs.begin(), pairs.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  return by_chance > (target.has_classes() ? 12 : 0) ? 1 - variation() / by_chance : 0;
}

// A number's scaled value, or a category's position, or a code.
double key_of(const Feature& feature, const float* row, const std::vector<std::size_t>& places) {
  if (!feature.is_category() || feature.is_looked_up) return row[places[0]];
  const float* first = row + places[0];
  return static_cast<double>(std::max_element(first, first + places.size()) - first);
}

bool leaks(const ModelData& model, const Feature& feature, const std::vector<std::size_t>& places,
           const Dataset& data, RowSpan rows) {
  const std::size_t width = data.inputs.size() / data.rows;
  const std::size_t targets = model.target.columns.size();
  const double threshold = model.target.has_classes() ? 0.9 : 0.98;
  std::vector<std::pair<double, double>> pairs(rows.size());
  for (std::size_t t = 0; t < std::min<std::size_t>(targets, 8); ++t) {
    for (std::size_t r = 0; r < rows.size(); ++r) {
      pairs[r] = {key_of(feature, &data.inputs[rows[r] * width], places),
                  data.targets[rows[r] * targets + t]};
    }
    if (skill_of_neighbours(model.target, pairs) >= threshold) return true;
  }
  return false;
}

}  // namespace

Names leaking_columns(const ModelData& model, const Dataset& data, RowSpan rows, Workers& workers) {
  const std::vector<Feature>& features = model.encoder.features;
  if (features.size() < 2 || rows.size() < 30) return {};
  constexpr std::size_t kMostCells = 250'000;
  rows =
      rows.first(std::min(rows.size(), std::max<std::size_t>(kMostCells / features.size(), 100)));
  const auto places = model.encoder.places();
  std::vector<std::optional<std::size_t>> columns(features.size());
  workers.for_each(features.size(), [&](std::size_t f, std::size_t /*part*/) {
    if (leaks(model, features[f], places[f], data, rows)) columns[f] = features[f].column;
  });
  Names names;
  for (const auto& column : columns) {
    if (column) names.push_back(model.schema.columns[*column].name);
  }
  return names;
}

}  // namespace saltus
