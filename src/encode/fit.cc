#include "encode/fit.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/fail.h"
#include "encode/survey.h"
#include "table/cells.h"

namespace saltus {
namespace {

constexpr std::size_t kQuantileSample = 40'000;

// The cycles of a day, a week and a year, with their harmonics, if the dates cover enough of them.
std::vector<double> periods_in(const ColumnSample& sample) {
  constexpr double kDay = 86'400;
  constexpr double kWeek = 7 * kDay;
  constexpr double kYear = 365.2425 * kDay;
  const auto moves_within = [&](double cycle) {
    return std::any_of(sample.numbers.begin(), sample.numbers.end(),
                       [&](double time) { return std::fmod(time - sample.low, cycle) != 0; });
  };
  const double span = sample.high - sample.low;
  std::vector<double> periods;
  if (span >= kDay / 4 && moves_within(kDay)) periods = {kDay, kDay / 2};
  if (span >= kWeek - kDay && moves_within(kWeek))
    periods.insert(periods.end(), {kWeek, kWeek / 2, kWeek / 3});
  if (span >= kYear / 2) periods.insert(periods.end(), {kYear, kYear / 2});
  return periods;
}

// A rank is the mean of a value's quantile and its place among the distinct values, so that
// neither a crowded value nor a rare one loses its neighbours.
void fit_ranks(std::span<const double> sorted, std::size_t most_knots, Feature& feature) {
  std::vector<double> values;
  std::vector<double> quantiles;
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    while (end < sorted.size() && sorted[end] - sorted[first] <= 1e-300) ++end;
    values.push_back(sorted[first]);
    quantiles.push_back(static_cast<double>(first + end) / 2 / static_cast<double>(sorted.size()));
  }
  if (values.size() <= 2 || most_knots == 0) return;
  double due = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double rank =
        (quantiles[i] + static_cast<double>(i) / static_cast<double>(values.size() - 1)) / 2;
    if (values.size() > most_knots && rank < due && i + 1 < values.size()) continue;
    feature.knots.push_back(values[i]);
    feature.ranks.push_back(static_cast<float>((2 * rank - 1) * Embedding::kRankLimit));
    due = rank + 1 / static_cast<double>(most_knots);
  }
}

Feature number_feature(const Column& column, const ColumnSample& sample, const EncodingPlan& plan) {
  const Moments moments = moments_of(sample.numbers);
  Feature feature{.fill = moments.mean, .low = sample.low, .high = sample.high};
  if (column.kind == Kind::date) feature.periods = periods_in(sample);
  const bool needs_order = plan.knots > 0 || plan.scaling == Scaling::robust;
  const std::vector<double> sorted =
      sorted_sample(sample.numbers, needs_order ? kQuantileSample : 0);
  fit_ranks(sorted, plan.knots, feature);
  if (plan.scaling == Scaling::none) return feature;
  double spread = moments.deviation;
  if (plan.scaling == Scaling::robust && sample.present > 0) {
    feature.fill = quantile_of(sorted, 0.5);
    spread = quantile_of(sorted, 0.75) - quantile_of(sorted, 0.25);
    if (spread == 0) spread = sample.high / 2 - sample.low / 2;
  }
  if (spread == 0 && plan.keep_constant) spread = std::max(std::abs(feature.fill), 1.0);
  feature.centre = feature.fill;
  feature.gain = spread > 1e-300 ? 1 / spread : 0;
  return feature;
}

// Few categories are all kept; of many, the commonest of those seen three times.
std::vector<std::size_t> kept_categories(const Column& column, const ColumnSample& sample,
                                         std::size_t most) {
  const std::size_t least = sample.distinct_categories <= 20 || column.declared ? 1 : 3;
  std::vector<std::size_t> kept;
  for (std::size_t c = 0; c < sample.counts.size(); ++c) {
    if (sample.counts[c] >= least) kept.push_back(c);
  }
  if (kept.size() > most) {
    std::stable_sort(kept.begin(), kept.end(),
                     [&](auto a, auto b) { return sample.counts[a] > sample.counts[b]; });
    kept.resize(most);
  }
  std::sort(kept.begin(), kept.end(), [&](auto a, auto b) {
    return sorts_before(column.categories[a], column.categories[b]);
  });
  return kept;
}

Feature category_feature(const Column& column, const ColumnSample& sample, bool embeds) {
  constexpr std::size_t kMostOneHot = 256;
  constexpr std::size_t kMostOneHotBesideEmbeddings = 8;
  constexpr std::size_t kMostLookedUp = 2048;
  const auto rows = static_cast<float>(sample.present + sample.missing);
  Feature feature;
  for (const std::size_t c :
       kept_categories(column, sample, embeds ? kMostLookedUp : kMostOneHot)) {
    if (!composed(column.categories[c]))
      misuse("the category {} is not UTF-8.", quote(column.categories[c]));
    feature.categories.push_back(column.categories[c]);
    feature.shares.push_back(static_cast<float>(sample.counts[c]) / rows);
  }
  if (sample.missing > 0) feature.shares.push_back(static_cast<float>(sample.missing) / rows);
  feature.is_looked_up = embeds && feature.categories.size() > kMostOneHotBesideEmbeddings;
  if (feature.is_looked_up) feature.shares.clear();
  return feature;
}

struct Verdict {
  std::optional<Feature> feature;
  std::string reason;  // to leave it out; a row number has both, and serves if nothing else does
  std::size_t missing = 0;
  std::vector<std::string> doubts;
};

Verdict judge(const Table& table, std::size_t index, RowSpan rows, const EncodingPlan& plan) {
  const Column& column = table.columns[index];
  const ColumnSample sample(table, column, rows);
  Verdict verdict{
      {}, why_uninformative(column, sample), sample.missing, doubts_about(column, sample)};
  if (plan.keep_constant && verdict.reason == "constant") verdict.reason.clear();
  if (column.kind == Kind::ignored || !verdict.reason.empty()) return verdict;
  verdict.reason = why_identifier(table, column);
  if (column.kind == Kind::category && !verdict.reason.empty()) return verdict;
  Feature feature = column.kind == Kind::category ? category_feature(column, sample, plan.knots > 0)
                                                  : number_feature(column, sample, plan);
  feature.column = index;
  feature.flags_missing = sample.missing > 0;
  if (column.kind == Kind::category && !feature.is_category()) {
    verdict.reason =
        "no value comes three times; keep it with --category " + shell_word(column.name);
  } else {
    verdict.feature = std::move(feature);
  }
  return verdict;
}

}  // namespace

FittedEncoder fit_encoder(const Table& table, RowSpan rows, const EncodingPlan& plan,
                          Workers& workers) {
  std::vector<Verdict> verdicts(plan.candidates.size());
  workers.for_each(verdicts.size(), [&](std::size_t c, std::size_t /*part*/) {
    verdicts[c] = judge(table, plan.candidates[c], rows, plan);
  });
  const bool has_better = std::any_of(verdicts.begin(), verdicts.end(), [](const Verdict& v) {
    return v.feature && v.reason.empty();
  });
  FittedEncoder fitted{{{}, plan.scaling}, {}, {}};
  for (std::size_t c = 0; c < verdicts.size(); ++c) {
    Verdict& verdict = verdicts[c];
    append(fitted.warnings, verdict.doubts);
    if (verdict.feature && (verdict.reason.empty() || !has_better)) {
      fitted.encoder.features.push_back(std::move(*verdict.feature));
    } else {
      fitted.ignored.push_back(
          {table.columns[plan.candidates[c]].name, Kind::ignored, verdict.missing, verdict.reason});
    }
  }
  if (fitted.encoder.features.empty() && rows.size() == 1) {
    fail("{} has one sample, which is too few to learn from. Add rows.", table.origin.name);
  }
  if (fitted.encoder.features.empty()) {
    const auto& ignored = fitted.ignored;
    fail("{} has no column to learn from{}.", table.origin.name,
         ignored.empty()
             ? ", only the target. If it should have more, pass --separator"
             : fmt::format(": {} is ignored ({})", quote(ignored[0].name), ignored[0].detail));
  }
  return fitted;
}

}  // namespace saltus
