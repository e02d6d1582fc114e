// Deciding what a model predicts: the task, and the labels.
#include <algorithm>
#include <cmath>
#include <set>

#include "base/fail.h"
#include "base/limits.h"
#include "features/sample.h"
#include "features/target.h"
#include "table/cast.h"
#include "table/cells.h"
#include "table/extremes.h"
#include "table/lookup.h"

namespace saltus {
namespace {

// Counts no further than `most` + 1. A missing marker of the user's is counted too if it is one of
// the class codes, as 0 is beside 1: the marker is meant for the inputs.
std::set<double> distinct_numbers(const Column& column, std::size_t most) {
  std::set<double> distinct;
  std::set<double> markers;
  for (std::size_t row = 0; row < column.numbers.size() && distinct.size() <= most; ++row) {
    const double value = column.numbers[row];
    if (!std::isnan(value)) {
      distinct.insert(value);
    } else if (const auto marker = marker_in(value)) {
      markers.insert(*marker);
    }
  }
  for (const double marker : markers) {
    if (distinct.contains(marker - 1) || distinct.contains(marker + 1)) distinct.insert(marker);
  }
  if (distinct.size() == 1 && !markers.empty())
    distinct.insert(*markers.rbegin());  // as -1 beside 1
  return distinct;
}

bool is_flag(const Column& column) {
  if (column.kind == Kind::category) return column.categories.size() <= 2;
  const std::set<double> values = distinct_numbers(column, 2);
  return std::all_of(values.begin(), values.end(), [](double v) { return v == 0 || v == 1; });
}

// Whole numbers from 0 or 1 that get steadily rarer after their commonest, until they all but end.
bool are_counts(const Column& column, const std::set<double>& values) {
  const double first = *values.begin();
  if (first < 0 || first > 1 || *values.rbegin() > 100 || values.size() < (first == 0 ? 4 : 6))
    return false;
  std::vector<double> counts(static_cast<std::size_t>(*values.rbegin()) + 1);
  for (std::size_t row = 0; row < column.numbers.size(); ++row) {
    if (!std::isnan(column.numbers[row])) ++counts[static_cast<std::size_t>(column.numbers[row])];
  }
  const auto mode = std::ranges::max_element(counts);
  const auto rises = [](double a, double b) { return b > a + 2 * std::sqrt(a) + 2; };
  return counts.end() - mode >= 4 && counts.back() * 20 <= *mode &&
         std::adjacent_find(mode, counts.end(), rises) == counts.end();
}

// Throws at a value that lies far from the rest, unless the user has called it missing.
std::vector<double> placeholders_in(const Table& table, const Column& column) {
  const CellRules rules(table.origin.reading);
  std::vector<double> found;
  while (const auto extreme = find_extreme(column.numbers, found)) {
    const auto is_marker = [&](double marker) {
      return static_cast<float>(marker) == static_cast<float>(extreme->value);
    };
    if (std::ranges::none_of(rules.missing_numbers(), is_marker)) {
      fail("{} If it is a slip or means missing, pass {} {}. If it is real, pass {}.",
           extreme->text(table, column), option("missing"), extreme->value,
           option("keep_extremes"));
    }
    found.push_back(extreme->value);
  }
  return found;
}

Task guess_task(const Table& table, const std::vector<std::size_t>& columns,
                const TrainOptions& options) {
  const Loss loss = options.loss.value_or(Loss::squared);
  if (options.output_activation || !options.exposure.empty() ||
      (loss != Loss::squared && loss != Loss::cross_entropy))
    return Task::regression;
  if (columns.size() > 1) {
    const auto flags = [&](std::size_t c) { return is_flag(table.columns[c]); };
    return std::all_of(columns.begin(), columns.end(), flags) ? Task::multilabel : Task::regression;
  }
  const Column& column = table.columns[columns[0]];
  if (column.kind == Kind::date) return Task::regression;
  if (column.kind == Kind::category || loss == Loss::cross_entropy) return Task::multiclass;
  constexpr std::size_t kMostClassCodes = 20;
  const std::set<double> values = distinct_numbers(column, kMostClassCodes);
  const bool all_whole =
      std::all_of(values.begin(), values.end(), [](double v) { return v == std::floor(v); });
  const bool repeats = values.size() * 3 <= table.rows || is_flag(column);
  // Ranges and the like, such as "11-20", are the names of classes.
  const bool are_names = std::ranges::any_of(
      column.spellings, [](const auto& entry) { return !parse_any_number(entry.second); });
  const bool are_codes = repeats && values.size() <= kMostClassCodes &&
                         (are_names || (all_whole && !are_counts(column, values)));
  return are_codes && (values.size() > 1 || is_flag(column)) ? Task::multiclass : Task::regression;
}

std::vector<std::string> labels_of(const Table& table, const Column& column,
                                   const Names& declared) {
  const bool is_text = column.kind == Kind::category;
  const std::set<double> numbers = distinct_numbers(column, limits::kClasses);
  if (std::max(column.categories.size(), numbers.size()) > limits::kClasses) {
    fail("the target {} is past the limit of {}. If it is a quantity, pass {}.", quote(column.name),
         counted(limits::kClasses, "class"), option("task", "regression"));
  }
  std::vector<std::string> labels = declared;
  if (labels.empty()) {
    if (is_text && !column.declared && std::ranges::count(column.categories, "NA") > 0) {
      fail(
          "the target {} holds NA, which may be a label or missing. Pass {} if it is a label, or "
          "{}.",
          quote(column.name), option("category", shell_word(column.name)), option("missing", "NA"));
    }
    const Column text = is_text ? column : cast(column, Kind::category);
    std::vector<bool> is_seen(text.categories.size());
    for (std::size_t row = 0; row < table.rows; ++row) {
      const std::int32_t code = text.codes[row];
      if (code < 0 || is_seen[code]) continue;
      is_seen[code] = true;
      const auto marker = is_text ? std::nullopt : marker_in(column.numbers[row]);
      if (!marker || numbers.contains(*marker)) labels.push_back(text.categories[code]);
    }
  }
  std::sort(labels.begin(), labels.end(), sorts_before);
  labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
  return labels;
}

void check_labels(const Target& target, const Column& column,
                  const std::vector<std::string>& labels) {
  if (labels.size() < 2) {
    fail(
        "the target {} has only one class, {}, so there is nothing to tell apart. Add rows of "
        "another class.",
        quote(column.name), quote_some(labels));
  }
  if (labels.size() > 2 && target.task != Task::multiclass) {
    fail("a {} target has two labels, but {} has {}. Pass {}.", name_of(target.task),
         quote(column.name), quote_some(labels), option("task", "multiclass"));
  }
}

void choose_positive(Target& target, const TrainOptions& options) {
  if (options.threshold && !has_threshold(target.task)) {
    misuse("{} is for binary and multi-label tasks, and this one is {}.", option("threshold"),
           name_of(target.task));
  }
  target.threshold = options.threshold.value_or(0.5);
  if (options.positive.empty()) return;
  if (target.task != Task::binary)
    misuse("{} is for binary tasks, and this one is {}.", option("positive"), name_of(target.task));
  const auto& labels = target.columns[0].labels;
  const std::int32_t match = match_categories({options.positive}, labels)[0];
  if (match < 0)
    misuse("{} is not one of the labels {}.", option("positive", quote(options.positive)),
           quote_some(labels));
  target.positive = match;
}

}  // namespace

Target plan_target(const Table& table, const std::vector<std::size_t>& columns,
                   const TrainOptions& options, const Names& declared, bool may_have_one_class) {
  for (const std::size_t c : columns) {
    const Column& column = table.columns[c];
    if (column.kind == Kind::ignored)
      misuse("the target {} cannot be ignored.", quote(column.name));
    if (column.kind == Kind::number && !column.codes.empty()) {
      fail("the target {} mixes {}. Write it in one unit, or pass {}.", quote(column.name),
           quote_some(column.categories), option("category", shell_word(column.name)));
    }
    if (ColumnSample(table, column, all_rows(table.rows)).present == 0) {
      fail("{}: the target {} is missing in every row.", table.origin.name, quote(column.name));
    }
  }
  const Task guess = declared.empty() ? guess_task(table, columns, options) : Task::multiclass;
  Target target{.task = options.task.value_or(guess)};
  if (columns.size() > 1 && target.task != Task::regression && target.task != Task::multilabel) {
    misuse("{} takes one target. For several, use multilabel or regression.",
           option("task", name_of(target.task)));
  }
  for (const std::size_t c : columns) {
    TargetColumn& entry = target.columns.emplace_back(TargetColumn{c});
    const bool is_quantity =
        table.columns[c].kind == Kind::number && (!target.has_classes() || !options.task);
    if (is_quantity && options.keep_extremes != true)
      entry.placeholders = placeholders_in(table, table.columns[c]);
    if (!target.has_classes()) continue;
    entry.has_numeric_labels = table.columns[c].kind == Kind::number;
    entry.labels = labels_of(table, table.columns[c], declared);
    if (target.task == Task::multilabel && entry.labels.size() == 1 &&
        table.columns[c].kind == Kind::number) {
      entry.labels = {"0", "1"};
    }
    if (may_have_one_class && entry.labels.size() == 1) return target;
    check_labels(target, table.columns[c], entry.labels);
  }
  if (!options.task && target.task == Task::multiclass && target.outputs() == 2)
    target.task = Task::binary;
  choose_positive(target, options);
  return target;
}

}  // namespace saltus
