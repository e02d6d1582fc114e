#include "diagnose/effects.h"

#include "model/model_data.h"
#include "table/columns.h"
#include "table/lookup.h"

namespace saltus {
namespace {

constexpr std::size_t kAveragedRows = 100;
constexpr std::size_t kMostPoints = 24;
constexpr std::size_t kMostCategories = 10;
constexpr std::size_t kMostClasses = 6;

// Round numbers, evenly spaced over all but the extremes.
std::vector<double> grid_for(const ColumnSample& sample) {
  if (sample.numbers.empty()) return {};
  const std::vector<double> sorted = sorted_sample(sample.numbers, sample.present);
  const bool has_spread = quantile_of(sorted, 0.02) < quantile_of(sorted, 0.98);
  const double low = quantile_of(sorted, has_spread ? 0.02 : 0);
  const double high = quantile_of(sorted, has_spread ? 0.98 : 1);
  if (!(low < high && high - low < 1e300)) return {};
  const bool are_whole =
      std::ranges::all_of(sorted, [](double value) { return value == std::floor(value); });
  const double unit = std::max(rounding_step((high - low) / kMostPoints, 1), are_whole ? 1.0 : 0.0);
  const double step = unit * std::ceil((high - low) / kMostPoints / unit);
  std::vector<double> grid;
  for (double place = std::round(low / step);
       place * step < high + step / 2 && grid.size() <= kMostPoints; ++place)
    grid.push_back(place * step);
  return grid;
}

// Only those that the model holds, so that no lone row's text is shown.
Names commonest(const Column& column, const ColumnSample& sample, const SchemaColumn& seen) {
  const std::vector<std::int32_t> known = match_categories(column.categories, seen.categories);
  RowList codes = all_rows(known.size());
  std::erase_if(codes,
                [&](std::size_t code) { return known[code] < 0 || sample.counts[code] == 0; });
  std::ranges::stable_sort(codes, std::greater(),
                           [&](std::size_t code) { return sample.counts[code]; });
  codes.resize(std::min(codes.size(), kMostCategories));
  Names names;
  for (const std::size_t code : codes) names.push_back(seen.categories[known[code]]);
  return names;
}

// Adds a line for the first target or its positive class, or for each of the first few classes.
void add_means(const Model& model, const Predictions& predictions, std::size_t rows,
               PartialDependence& result) {
  const Task task = model.task();
  for (std::size_t o = 0;
       o < (task == Task::multiclass ? std::min(predictions.classes, kMostClasses) : 1); ++o) {
    const std::size_t own = task == Task::binary ? model.data().target.positive : o;
    result.outputs.push_back(is_one_choice(task) ? model.labels()[own] : model.targets()[0]);
    std::vector<double>& means = result.means.emplace_back(predictions.rows / rows);
    for (std::size_t r = 0; r < predictions.rows; ++r) {
      const double value = task == Task::regression
                               ? predictions.value(r)
                               : predictions.probabilities[r * predictions.classes + own];
      means[r / rows] += value / static_cast<double>(rows);
    }
  }
}

}  // namespace

std::optional<PartialDependence> partial_dependence(const Model& model, const Table& sample,
                                                    std::size_t feature,
                                                    const PredictOptions& options) {
  const Schema& schema = model.data().schema;
  const SchemaColumn& seen = schema.columns[schema.inputs()[feature]];
  const Column& column = sample.columns[feature];
  const ColumnSample cells(sample, column, all_rows(sample.rows));
  PartialDependence result{seen.name, seen.kind, grid_for(cells)};
  if (seen.kind == Kind::category) result.categories = commonest(column, cells, seen);
  const std::size_t count = result.values.size() + result.categories.size();
  if (count < 2 || seen.is_text || seen.is_exposure) return std::nullopt;

  const std::size_t rows =
      std::min({sample.rows, kAveragedRows, 10'000 / sample.columns.size() + 4});
  RowList repeats(count * rows);
  RowList points(count * rows);
  for (std::size_t i = 0; i < repeats.size(); ++i)
    std::tie(points[i], repeats[i]) = std::pair(i / rows, i % rows);
  Table varied = take_rows(sample, repeats);
  varied.columns[feature] =
      take_rows(result.values.empty() ? category_column(seen.name, result.categories)
                                      : number_column(seen.name, result.values),
                points);
  varied.columns[feature].kind = seen.kind;
  add_means(model, model.predict(varied, options), rows, result);
  return result;
}

}  // namespace saltus
