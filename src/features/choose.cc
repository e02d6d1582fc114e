#include "features/choose.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "features/derived.h"
#include "features/kinds.h"
#include "features/survey.h"

namespace saltus {
namespace {

struct Examined {
  Features features;
  std::string reason;  // to leave it out; a row number has features too, in case nothing else does
  std::size_t missing = 0;
  std::vector<std::string> doubts;
};

Examined examine(const Table& table, std::size_t index, RowSpan rows,
                 const FeatureSettings& settings, SchemaColumn& seen) {
  const Column& column = table.columns[index];
  const ColumnSample sample(table, column, rows);
  Examined result{
      {}, why_uninformative(column, sample), sample.missing, doubts_about(column, sample)};
  if (settings.keep_constant && result.reason == "constant") result.reason.clear();
  if (column.kind == Kind::ignored || !result.reason.empty()) return result;
  result.reason = why_identifier(table, column);
  if (column.kind == Kind::category && !result.reason.empty()) {
    // If there is no other column, this lets a first model be trained, by which words are judged.
    seen.is_text = settings.may_use_text && looks_like_text(column);
    if (seen.is_text) result.features = {text_length(index)};
    return result;
  }

  std::tie(seen.low, seen.high) = std::tie(sample.low, sample.high);
  if (const double step = rounding_step(sample.high / 2 - sample.low / 2, 2);
      sample.low < sample.high && sample.high - sample.low < 1e300)
    std::tie(seen.low, seen.high) =
        std::pair(std::floor(sample.low / step) * step, std::ceil(sample.high / step) * step);
  for (const FeatureKind* kind : kFeatureKinds) {
    const std::shared_ptr<Feature> feature =
        kind->fit == nullptr ? nullptr : kind->fit({index, column, sample, settings, seen});
    if (feature == nullptr) continue;
    feature->columns = {index};
    result.features.push_back(feature);
  }
  if (result.features.empty()) result.reason = "no value comes often enough to learn from";
  return result;
}

}  // namespace

Encoder fit_encoder(const Table& table, const std::vector<std::size_t>& candidates, RowSpan rows,
                    const FeatureSettings& settings, Schema& schema, Summary& summary,
                    Workers& workers) {
  std::vector<Examined> all(table.columns.size());
  workers.for_each(candidates.size(), [&](std::size_t i, std::size_t /*part*/) {
    const std::size_t c = candidates[i];
    all[c] = examine(table, c, rows, settings, schema.columns[c]);
  });
  const bool has_better = std::ranges::any_of(
      all, [](const Examined& c) { return !c.features.empty() && c.reason.empty(); });
  std::vector<ColumnReport>& ignored = summary.ignored;
  for (std::size_t c = 0; c < all.size(); ++c) {
    auto& [features, reason, missing, doubts] = all[c];
    SchemaColumn& column = schema.columns[c];
    append(summary.warnings, doubts);
    if ((has_better && !reason.empty()) ||
        (column.unit_of && !schema.columns[*column.unit_of].is_input()))
      features.clear();
    if (!features.empty() || column.is_target || column.is_exposure) continue;
    // Prediction must not ask for a column that the model does not use.
    column = {.name = column.name,
              .format = column.format,
              .is_weight = column.is_weight,
              .unit_of = column.unit_of,
              .is_extra = column.is_extra};
    if (!reason.empty()) ignored.push_back({column.name, Kind::ignored, missing, reason});
  }
  Features features;
  for (const std::size_t c : candidates) append(features, all[c].features);
  if (!features.empty()) return {std::move(features), settings.scaling, schema};
  if (rows.size() == 1)
    fail("{} has one sample, which is too few to learn from. Add rows.", table.origin.name);
  fail("{} has no column to learn from{}.", table.origin.name,
       ignored.empty() ? ", only the target. If it should have more, pass " + option("separator")
                       : fmt::format(": {} is ignored ({})", quote(ignored[0].name),
                                     ignored[0].detail.marked()));
}

}  // namespace saltus
