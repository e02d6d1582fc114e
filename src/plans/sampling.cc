#include "plans/sampling.h"

#include <algorithm>
#include <map>

#include "base/fail.h"
#include "base/limits.h"
#include "features/survey.h"
#include "plans/memory.h"
#include "plans/roles.h"
#include "table/columns.h"

namespace saltus {
namespace {

std::size_t text_in_row(const Extent& extent) {
  return extent.text_bytes / std::max<std::size_t>(extent.rows, 1);
}

// Even where memory allows more, a tuned recipe makes the same choices on a sample, and sooner.
std::size_t rows_wanted(const Extent& extent, const TrainOptions& given) {
  constexpr std::size_t kMostWhole = 1 << 19;
  const Recipe recipe =
      given.recipe.value_or(given.weights.empty() ? Recipe::standard : Recipe::plain);
  const bool needs_all = recipe == Recipe::plain || recipe == Recipe::best ||
                         given.shuffle == false || given.device != Device::cpu ||
                         (!given.memory.empty() && extent.text_bytes > 0);
  return needs_all || extent.rows <= kMostWhole
             ? extent.rows
             : std::clamp<std::size_t>(extent.rows / 8, 1 << 17, 1 << 20);
}

// A cell is held as it was read and in up to two encodings, a text also as its terms, and each row
// has its folds and its inputs that use the target.
std::size_t rows_that_fit(const Extent& extent, const TrainOptions& given) {
  const std::size_t bytes = 32 * extent.columns + 11 * text_in_row(extent) + 1000;
  return std::max<std::size_t>(MemoryShares(given).table / bytes, 200);
}

// Preparation is kept to about a sixth of a time limit.
double rows_in_time(const Extent& extent, const TrainOptions& given, double seconds) {
  constexpr double kCells = 4e6;  // for each thread and second
  const double cells =
      std::max(seconds * static_cast<double>(thread_count(given.threads)) * kCells, 1e6);
  return std::max(cells / static_cast<double>(extent.columns + 4), 1000.0);
}

// Some rows of a column of row numbers no longer look like one, so it is judged as it was.
void ignore_row_numbers(Table& sample, RowSpan rows, const std::vector<std::size_t>& candidates) {
  for (const std::size_t c : candidates) {
    Column& column = sample.columns[c];
    const auto runs_on = [&](std::size_t r) {
      return column.numbers[r] - rows[r] == column.numbers[0] - rows[0];
    };
    if (column.kind != Kind::number || candidates.size() == 1 ||
        !std::ranges::all_of(all_rows(rows.size()), runs_on))
      continue;
    std::vector<double> run(rows.size());
    std::iota(run.begin(), run.end(), column.numbers[0] - rows[0]);
    Table first_rows{{number_column(column.name, run)}, run.size(), sample.origin};
    first_rows.columns[0].declared = column.declared;
    if (const std::string reason = why_identifier(first_rows, first_rows.columns[0]);
        !reason.empty())
      column = {.name = column.name, .kind = Kind::ignored, .reason = reason};
  }
}

// Counts the other rows' targets, and finds the rows whose target the sample must also have: a few
// of each class that it lacks, and the extremes if they are far outside its own or have another
// sign.
class TargetSurvey {
 public:
  explicit TargetSurvey(const Roles& sample)
      : sample_(sample), ranges_(sample.target.columns.size()) {
    for (std::size_t i = 0; i < sample.labels.size(); ++i)
      ranges_[i % ranges_.size()].add(sample.labels[i], 0);
    others_ = ranges_;
  }

  void add(Binding& chunk, RowSpan rows, std::size_t first) {
    constexpr std::size_t kRowsOfAClass = 20;
    const Labels labels = read_labels(sample_.target, chunk);
    for (const std::uint32_t row : rows) {
      bool has_target = false;
      for (std::size_t t = 0; t < ranges_.size(); ++t) {
        const double label = labels[row * ranges_.size() + t];
        has_target = has_target || !std::isnan(label);
        others_[t].add(label, first + row);
        if (!sample_.target.has_classes() || label != kUnknownLabel) continue;
        const Column& column = chunk.column(sample_.target.columns[t].column);
        if (new_classes_.size() <= limits::kClasses &&
            ++new_classes_[column.categories[column.codes[row]]] <= kRowsOfAClass)
          needed_.push_back(first + row);
      }
      with_target += has_target ? 1 : 0;
    }
  }

  RowList needed_rows() const {
    RowList rows = needed_;
    for (std::size_t t = 0; t < ranges_.size() && !sample_.target.has_classes(); ++t) {
      const auto& [own, all] = std::tie(ranges_[t], others_[t]);
      const double gap = 2 * (own.high - own.low);
      if (all.low < own.low - gap || (all.low < 0 && own.low >= 0)) rows.push_back(all.low_row);
      if (all.high > own.high + gap) rows.push_back(all.high_row);
    }
    return rows;
  }

  std::size_t with_target = 0;

 private:
  struct Range {
    void add(double value, std::uint32_t row) {
      if (value < low) std::tie(low, low_row) = std::tie(value, row);
      if (value > high) std::tie(high, high_row) = std::tie(value, row);
    }
    double low = INFINITY, high = -INFINITY;
    std::uint32_t low_row = 0, high_row = 0;
  };

  const Roles& sample_;
  std::vector<Range> ranges_, others_;  // the sample's, and with the other rows
  std::map<std::string, std::size_t> new_classes_;
  RowList needed_;
};

// Each turn of its loop but the last adds rows to the sample, which is rare.
TrainingTable sample_with_others(const WholeTable& whole, RowList rows, const TrainOptions& given) {
  while (true) {
    Table sample = whole.take(rows);
    // The sample may have only one of the classes, so that is checked once it has them all.
    const Roles roles(sample, given, {}, {.may_lack_classes = true});
    OtherRows others{whole, rows};
    TargetSurvey survey(roles);
    others.read(only_targets_and({}, roles.schema), std::bind_front(&TargetSurvey::add, &survey));
    if (const RowList needed = survey.needed_rows(); !needed.empty()) {
      append(rows, needed);
      std::ranges::sort(rows);
      rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
      continue;
    }
    ignore_row_numbers(sample, rows, roles.candidates);
    others.with_target = survey.with_target;
    return {std::move(sample), std::make_shared<const OtherRows>(std::move(others)), rows};
  }
}

}  // namespace

WholeTable whole_table(Source& source) {
  constexpr std::size_t kChunkBytes = 6 << 20;
  const Extent extent = source.measure();
  const auto read = [&source, most = kChunkBytes / (8 * extent.columns + text_in_row(extent) + 8) +
                                     1](const Schema& schema, const auto& use) {
    source.start(&schema, Source::Purpose::evaluation);
    for (Chunk chunk; (chunk = source.next(most)).table.rows > 0;) use(chunk.table);
  };
  return {extent, [&source](RowSpan rows) { return source.take(rows); }, read};
}

WholeTable whole_table(const Table& table) {
  check_table(table);
  Extent extent{table.rows, table.columns.size()};
  for (const Column& column : table.columns) {
    for (const std::int32_t code : column.codes)
      extent.count_cell(code < 0 ? 0 : column.categories[code].size());
  }
  return {extent,
          [&table](RowSpan rows) { return without_unused_categories(take_rows(table, rows)); },
          [&table](const Schema& /*schema*/, const auto& use) { use(table); }};
}

std::optional<TrainingTable> sample_of(const WholeTable& whole, const TrainOptions& given,
                                       double seconds) {
  const Extent& extent = whole.extent;
  const std::size_t fitting = rows_that_fit(extent, given);
  const double timely = rows_in_time(extent, given, seconds);
  if (timely < static_cast<double>(extent.rows)) {
    const RowList rows = spread_rows(std::min(static_cast<std::size_t>(timely), fitting),
                                     extent.rows, Random(given.seed));
    Table sample = whole.take(rows);
    ignore_row_numbers(sample, rows, Roles(sample, given).candidates);
    sample.warnings.push_back(fmt::format("the time limit allows only a random {} of the {}.",
                                          grouped(sample.rows), counted(extent.rows, "row")));
    return TrainingTable{std::move(sample), nullptr, rows};
  }
  const std::size_t count = std::min(rows_wanted(extent, given), fitting);
  if (count >= extent.rows) return std::nullopt;
  return sample_with_others(whole, spread_rows(count, extent.rows, Random(given.seed)), given);
}

}  // namespace saltus
