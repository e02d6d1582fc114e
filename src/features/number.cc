#include "features/number.h"

#include <algorithm>
#include <cmath>

#include "features/kinds.h"

namespace saltus {

const FeatureKind kNumberKind = kKindOf<NumberFeature>;

std::shared_ptr<Feature> NumberFeature::fit(const FitColumn& given) {
  return given.column.kind == Kind::number ? std::make_shared<NumberFeature>(given) : nullptr;
}

NumberFeature::NumberFeature(const FitColumn& given) : flags_missing_(given.sample.missing > 0) {
  constexpr std::size_t kQuantileSample = 40'000;
  const auto& [index, column, sample, settings, seen, elsewhere] = given;
  const bool is_robust = settings.scaling == Scaling::robust;
  const std::vector<double> sorted =
      sorted_sample(sample.numbers, settings.knots > 0 || is_robust ? kQuantileSample : 0);
  // A rank stops at the last knot, and a series goes on past it.
  fit_ranks(sorted, !settings.time.empty() && column.name == settings.time ? 0 : settings.knots);

  auto [centre, spread] = moments_of(sample.numbers);
  if (is_robust && sample.present > 0) {
    centre = quantile_of(sorted, 0.5);
    spread = quantile_of(sorted, 0.75) - quantile_of(sorted, 0.25);
    if (spread == 0) spread = sample.high / 2 - sample.low / 2;
    if (const double step = rounding_step(spread, 2); spread > 0)
      centre = std::round(centre / step) * step;
  }
  if (spread == 0 && settings.keep_constant) spread = std::max(std::abs(centre), 1.0);
  seen.typical = fill_ = centre;
  scale_ = Scale(settings.scaling, centre, spread > 1e-300 ? 1 / spread : 0);
}

// A rank is the mean of a value's quantile and its place among the distinct values, so that both
// a very common value and a rare one stay distinct from their neighbours. A value that only one
// row has must not be in the model, so its knot lies between it and the next value.
void NumberFeature::fit_ranks(std::span<const double> sorted, std::size_t most_knots) {
  std::vector<double> values;
  std::vector<double> quantiles;
  std::vector<bool> is_lone;
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    while (end < sorted.size() && sorted[end] - sorted[first] <= 1e-300) ++end;
    values.push_back(sorted[first]);
    is_lone.push_back(end == first + 1);
    quantiles.push_back(static_cast<double>(first + end) / 2 / static_cast<double>(sorted.size()));
  }
  if (values.size() <= 2 || most_knots == 0) return;
  const auto rank_at = [&](std::size_t i) {
    return (quantiles[i] + static_cast<double>(i) / static_cast<double>(values.size() - 1)) / 2;
  };
  double due = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const bool is_last = i + 1 == values.size();
    if (values.size() > most_knots && rank_at(i) < due && !is_last) continue;
    const std::size_t other = !is_lone[i] ? i : is_last ? i - 1 : i + 1;
    const double knot = std::lerp(values[i], values[other], 0.4);
    if (!knots_.empty() && knot <= knots_.back()) continue;
    knots_.push_back(knot);
    ranks_.push_back(static_cast<float>((2 * std::lerp(rank_at(i), rank_at(other), 0.4) - 1) *
                                        Embedding::kRankLimit));
    due = rank_at(i) + 1 / static_cast<double>(most_knots);
  }
}

// A binary search with no branch, because its comparisons cannot be predicted.
float NumberFeature::rank_of(double value) const {
  std::size_t below = 0;
  for (std::size_t span = knots_.size() - 1; span > 1; span -= span / 2)
    below += knots_[below + span / 2] <= value ? span / 2 : 0;
  const double share = std::clamp(
      (value / 2 - knots_[below] / 2) / (knots_[below + 1] / 2 - knots_[below] / 2), 0.0, 1.0);
  return static_cast<float>(ranks_[below] + share * (double{ranks_[below + 1]} - ranks_[below]));
}

Sections<Names> NumberFeature::input_names(const Schema& schema) const {
  const std::string name = name_in(schema);
  Sections<Names> names{name};
  if (flags_missing_) names.direct.push_back(name + " (missing)");
  if (!knots_.empty()) names.ranks = name + " (rank)";
  return names;
}

void NumberFeature::encode_cell(double cell, std::size_t at, Sections<float*> out) const {
  const double value = std::isnan(cell) ? fill_ : cell;
  if (!knots_.empty()) out.ranks[at] = rank_of(value);
  if (out.direct == nullptr) return;
  out.direct[at] = scale_(value);
  if (flags_missing_) out.direct[at + 1 + extras_] = std::isnan(cell) ? 1 : 0;
}

[[gnu::flatten]] void NumberFeature::encode(const RowBlock& rows, Sections<float*> out) const {
  if (out.direct == nullptr && knots_.empty()) return;
  const Numbers& numbers = rows.columns[columns[0]].column->numbers;
  for (std::size_t r = 0; r < rows.count; ++r)
    encode_cell(numbers[rows.first + r], r * rows.stride, out);
}

Sections<std::vector<op::Value>> NumberFeature::lower(Program& program) const {
  const op::Value cell = number_in(program);
  const op::Value number = program.add(op::Fill{cell, fill_});
  Sections<std::vector<op::Value>> inputs{{program.add(
      op::Standardise{number, scale_.centre, scale_.gain, scale_.limit, scale_.squashes})}};
  if (flags_missing_) inputs.direct.push_back(program.add(op::FlagMissing{cell}));
  if (!knots_.empty()) inputs.ranks = {program.add(op::Interpolate{number, knots_, ranks_})};
  return inputs;
}

// Knots are tensors, as parsing them from text would take most of the time to load a model.
Json NumberFeature::save(std::vector<Tensor>& tensors) const {
  if (!knots_.empty()) {
    tensors.push_back({"knots", {knots_.size()}, knots_});
    tensors.push_back({"ranks", {ranks_.size()}, ranks_});
  }
  return {{"flags_missing", flags_missing_},
          {"fill", fill_},
          {"centre", scale_.centre},
          {"gain", scale_.gain}};
}

NumberFeature::NumberFeature(const StoredFeature& stored)
    : fill_(stored.fields.at("fill")),
      flags_missing_(stored.fields.at("flags_missing")),
      scale_(stored.scaling, stored.fields.at("centre"), stored.fields.at("gain")),
      knots_(stored.fields.value("knots", std::vector<double>())),  // as in version 1
      ranks_(stored.fields.value("ranks", std::vector<float>())) {
  if (stored.file == nullptr || !stored.file->has(stored.prefix + "knots")) return;
  knots_ = stored.file->read<double>(stored.prefix + "knots");
  ranks_ = stored.file->read(stored.prefix + "ranks");
}

std::shared_ptr<Feature> NumberFeature::load(const StoredFeature& stored) {
  const auto feature = std::make_shared<NumberFeature>(stored);
  return stored.column.kind == Kind::number && feature->is_consistent() ? feature : nullptr;
}

}  // namespace saltus
