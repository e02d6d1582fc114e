#include "features/choose.h"

#include <algorithm>

#include "base/fail.h"
#include "features/kinds.h"
#include "features/survey.h"

namespace saltus {
namespace {

struct Candidate {
  Features features;
  std::string reason;  // to leave it out; a row number has features too, in case nothing else does
  std::size_t missing = 0;
  std::vector<std::string> doubts;
};

Candidate examine(const Table& table, std::size_t index, RowSpan rows,
                  const FeatureSettings& settings, SchemaColumn& seen) {
  const Column& column = table.columns[index];
  const ColumnSample sample(table, column, rows);
  Candidate result{
      {}, why_uninformative(column, sample), sample.missing, doubts_about(column, sample)};
  if (settings.keep_constant && result.reason == "constant") result.reason.clear();
  if (column.kind == Kind::ignored || !result.reason.empty()) return result;
  result.reason = why_identifier(table, column);
  if (column.kind == Kind::category && !result.reason.empty()) return result;

  std::tie(seen.low, seen.high) = std::tie(sample.low, sample.high);
  for (const FeatureKind* kind : kFeatureKinds) {
    const std::shared_ptr<Feature> feature = kind->fit({index, column, sample, settings, seen});
    if (feature == nullptr) continue;
    feature->columns = {index};
    result.features.push_back(feature);
  }
  if (result.features.empty())
    result.reason =
        "no value comes three times; keep it with " + option("category", shell_word(column.name));
  return result;
}

}  // namespace

Encoder fit_encoder(const Table& table, const std::vector<std::size_t>& candidates, RowSpan rows,
                    const FeatureSettings& settings, Schema& schema, Summary& summary,
                    Workers& workers) {
  std::vector<Candidate> all(table.columns.size());
  workers.for_each(candidates.size(), [&](std::size_t i, std::size_t /*part*/) {
    const std::size_t c = candidates[i];
    all[c] = examine(table, c, rows, settings, schema.columns[c]);
  });
  const bool has_better = std::ranges::any_of(
      all, [](const Candidate& c) { return !c.features.empty() && c.reason.empty(); });
  std::vector<ColumnReport>& ignored = summary.ignored;
  for (std::size_t c = 0; c < all.size(); ++c) {
    auto& [features, reason, missing, doubts] = all[c];
    SchemaColumn& column = schema.columns[c];
    append(summary.warnings, doubts);
    if (has_better && !reason.empty()) features.clear();
    if (!features.empty() || column.is_target) continue;
    // Prediction must not ask for a column that the model does not use.
    column = {.name = column.name, .format = column.format, .is_weight = column.is_weight};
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
