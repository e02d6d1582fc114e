#include "diagnose/leaks.h"

#include <algorithm>
#include <cmath>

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

// A feature's first input, or the position of the one that is hot.
double key_of(const Encoder& encoder, std::size_t f, bool is_category, const float* row) {
  const auto [direct, ranks, codes] = encoder.starts[f];
  const std::size_t end =
      f + 1 < encoder.starts.size() ? encoder.starts[f + 1].direct : encoder.starts[0].ranks;
  if (end == direct || !is_category) return row[end == direct ? codes : direct];
  return static_cast<double>(std::max_element(row + direct, row + end) - row);
}

bool leaks(const ModelData& model, std::size_t f, const Dataset& data, RowSpan rows) {
  const bool is_category = model.encoder.features[f]->kind() == "category";
  const std::size_t targets = model.target.columns.size();
  const double threshold = model.target.has_classes() ? 0.9 : 0.98;
  for (std::size_t t = 0; t < std::min<std::size_t>(targets, 8); ++t) {
    std::vector<std::pair<double, double>> pairs(rows.size());
    for (std::size_t r = 0; r < rows.size(); ++r) {
      pairs[r] = {
          key_of(model.encoder, f, is_category, &data.inputs[rows[r] * model.encoder.width()]),
          data.targets[rows[r] * targets + t]};
    }
    std::erase_if(pairs, [](const auto& pair) { return std::isnan(pair.second); });
    if (skill_of_neighbours(model.target, pairs) >= threshold) return true;
  }
  return false;
}

}  // namespace

Names leaking_columns(const ModelData& model, const Dataset& data, RowSpan rows, Workers& workers) {
  const Features& features = model.encoder.features;
  if (features.size() < 2 || rows.size() < 30) return {};
  constexpr std::size_t kMostCells = 250'000;
  rows =
      rows.first(std::min(rows.size(), std::max<std::size_t>(kMostCells / features.size(), 100)));
  Names names = std::vector<std::string>(features.size());
  workers.for_each(features.size(), [&](std::size_t f, std::size_t /*part*/) {
    if (features[f]->derivation(model.schema).empty() && leaks(model, f, data, rows))
      names[f] = model.schema.columns[features[f]->columns[0]].name;
  });
  std::erase(names, "");
  return names;
}

}  // namespace saltus
