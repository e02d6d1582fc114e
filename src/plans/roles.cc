#include "plans/roles.h"

#include <algorithm>

#include "base/fail.h"
#include "features/survey.h"
#include "model/dataset.h"
#include "plans/copies.h"
#include "table/cast.h"
#include "table/columns.h"
#include "table/dates.h"
#include "table/lookup.h"
#include "train/recipes.h"

namespace saltus {
namespace {

std::vector<std::size_t> target_columns(const Table& table, const TrainOptions& options) {
  const std::vector<std::string> names = names_in(table.columns);
  if (!options.target.empty()) return select_columns(options.target, names, "target");
  if (!table.origin.has_header && !names.empty()) return {names.size() - 1};
  misuse("which column is to be predicted? Pass {} with one of {}.", option("target"),
         quote_some(names, 200));
}

std::optional<std::size_t> one_column(const Table& table, const std::string& name,
                                      const char* flag) {
  if (name.empty()) return std::nullopt;
  const auto columns = select_columns({name}, names_in(table.columns), flag);
  if (columns.size() > 1 || table.columns[columns[0]].kind == Kind::ignored) {
    misuse("{} takes one column, which must not be ignored.", option(flag));
  }
  return columns[0];
}

void mark_exposure(const Table& table, const std::string& name, Schema& schema) {
  const auto exposure = one_column(table, name, "exposure");
  if (!exposure) return;
  SchemaColumn& column = schema.columns[*exposure];
  if (column.kind != Kind::number || column.has_units || column.is_target || column.is_weight)
    misuse("{} needs a column of numbers in one unit, which is neither the target nor the weight.",
           option("exposure"));
  column.is_exposure = true;
  const ColumnSample sample(table, table.columns[*exposure], all_rows(table.rows));
  const double step = rounding_step(sample.high, 2);
  column.high = std::ceil(sample.high / step) * step;
  column.typical = moments_of(sample.numbers).mean;
}

// "a=+,b=-" is two items, but "Oslo, Norway=+" is one.
void mark_monotone(const Table& table, const Names& items, Schema& schema) {
  for (const std::string& item : items) {
    for (std::size_t first = 0, end = 0; first < item.size(); first = end + 1) {
      end = std::min(item.find(',', item.find('=', first)), item.size());
      const std::string_view part = std::string_view(item).substr(first, end - first);
      const std::size_t equals = std::min(part.rfind('='), part.size());
      const std::string_view sign = trimmed(part.substr(std::min(equals + 1, part.size())));
      const int direction = sign == "+" || sign == "1" || sign == "+1" ? 1
                            : sign == "-" || sign == "-1"              ? -1
                                                                       : 0;
      if (direction == 0 && sign != "0")
        misuse("{} takes COLUMN=+ or COLUMN=-, not {}.", option("monotone"), quote(part));
      for (const std::size_t c : select_columns({std::string(trimmed(part.substr(0, equals)))},
                                                names_in(table.columns), "monotone")) {
        SchemaColumn& column = schema.columns[c];
        if (direction == 0) continue;
        if (column.is_target || column.is_weight || column.is_exposure ||
            column.direction == -direction)
          misuse("{} names {}, which already has another part.", option("monotone"),
                 quote(column.name));
        if (column.kind == Kind::category)
          misuse("{} names {}, which is a category and has no order. Write it as numbers.",
                 option("monotone"), quote(column.name));
        column.direction = direction;
      }
    }
  }
}

// Sorts x2 before x10, whatever the letter case, so that such columns of an array stay adjacent.
void sort_by_name(const Table& table, std::vector<std::size_t>& columns) {
  std::vector<std::tuple<std::string, std::size_t, std::string, std::string, std::size_t>> keys;
  for (const std::size_t c : columns) {
    const std::string name = fold_case(trimmed(table.columns[c].name));
    keys.emplace_back(name.substr(0, name.find_last_not_of("0123456789") + 1), name.size(), name,
                      table.columns[c].name, c);
  }
  std::ranges::sort(keys);
  for (std::size_t i = 0; i < keys.size(); ++i) columns[i] = std::get<4>(keys[i]);
}

// Whether the rows run forwards or backwards through a good many dates.
bool is_sorted_by_date(const Column& column, RowSpan rows) {
  constexpr std::size_t kLeastDates = 20;
  if (column.kind != Kind::date || column.format == kTimeOfDay) return false;
  std::size_t rises = 0;
  std::size_t falls = 0;
  for (double last = NAN; const std::uint32_t row : rows) {
    const double date = column.numbers[row];
    rises += date > last ? 1 : 0;
    falls += date < last ? 1 : 0;
    if (rises > 0 && falls > 0) return false;
    if (!std::isnan(date)) last = date;
  }
  return rises + falls >= kLeastDates;
}

std::optional<std::size_t> time_column(const Table& table, const TrainOptions& given,
                                       const Roles& roles) {
  if (const auto named = one_column(table, given.time, "time")) {
    if (table.columns[*named].kind == Kind::category)
      misuse("{} needs a column of dates or numbers.", option("time"));
    return named;
  }
  const bool is_open = !given.split && !(given.validation > 0) &&
                       given.validation_table == nullptr && !roles.group &&
                       given.recipe != Recipe::plain && given.weights.empty();
  const auto found = std::ranges::find_if(roles.candidates, [&](std::size_t c) {
    return is_open && is_sorted_by_date(table.columns[c], roles.rows);
  });
  return found == roles.candidates.end() ? std::nullopt : std::optional(*found);
}

}  // namespace

Roles::Roles(const Table& table, const TrainOptions& given, const Names& classes, Sampled sampled)
    : schema(schema_of(table)), group(one_column(table, given.group, "group")) {
  check_ranges(given);
  check_table(table);
  const std::vector<std::size_t> targets = target_columns(table, given);
  const auto weight = one_column(table, given.sample_weight, "sample_weight");
  if (table.rows == 0) fail("{} has a header, but no rows.", table.origin.name);
  target = plan_target(table, targets, given, classes, sampled.may_lack_classes);
  for (std::size_t c = 0; c < table.columns.size(); ++c) {
    SchemaColumn& column = schema.columns[c];
    column.is_target = std::count(targets.begin(), targets.end(), c) > 0;
    column.is_weight = c == weight;
    if (column.is_target && target.has_classes()) column.kind = Kind::category;
    if (column.is_target && !target.has_classes() && column.kind != Kind::date)
      column.kind = Kind::number;
  }
  mark_exposure(table, given.exposure, schema);
  mark_monotone(table, given.monotone, schema);
  for (std::size_t c = 0; c < table.columns.size(); ++c) {
    const SchemaColumn& column = schema.columns[c];
    if (!column.is_target && !column.is_weight && !column.is_exposure && c != group)
      candidates.push_back(c);
  }
  // The file's order of columns then changes nothing. Weights given by hand do follow it.
  if (given.weights.empty()) sort_by_name(table, candidates);

  Binding binding(schema, table);
  labels = read_labels(target, binding);
  rows = labelled_rows(target, labels);
  TrainOptions options = given;
  time = time_column(table, given, *this);
  if (time) {
    options.time = table.columns[*time].name;
    const Numbers& times = table.columns[*time].numbers;
    std::ranges::stable_sort(rows, {},
                             [&](std::size_t row) { return std::fmax(times[row], -INFINITY); });
  }
  settings = resolve(options, {rows.size() + sampled.other_rows, target.task});
  for (std::size_t t = 0;
       t < targets.size() && !target.has_classes() && settings.recipe != Recipe::plain; ++t) {
    const auto is_negative = [&](std::size_t row) { return labels[row * targets.size() + t] < 0; };
    if (std::ranges::none_of(rows, is_negative)) target.columns[t].floor = 0;
  }
  settings.target.clear();
  for (const std::size_t c : targets) settings.target.push_back(table.columns[c].name);
  if (weight) settings.sample_weight = table.columns[*weight].name;
  check_combination(given, settings);
  check_labels(target, labels, binding, settings.loss);
  exposures = read_exposures(binding, rows);
}

Splitting Roles::splitting(const Table& table, Stream stream) {
  Splitting result{settings.split, rows, std::vector<std::uint32_t>(table.rows),
                   random_for(settings, stream)};
  if (group) {
    const Column names = cast(table.columns[*group], Kind::category);
    for (const std::uint32_t row : rows) result.keys[row] = names.codes[row] + 1;
  } else if (target.has_classes()) {
    for (const std::uint32_t row : rows)
      result.keys[row] =
          static_cast<std::uint32_t>(std::fmax(labels[row * target.columns.size()], 0));
  }
  std::vector<std::size_t> columns;
  std::ranges::copy_if(candidates, std::back_inserter(columns), [&](std::size_t c) {
    return table.columns[c].kind != Kind::ignored &&
           why_identifier(table, table.columns[c]).empty();
  });
  if (columns.empty()) return result;
  for (const TargetColumn& column : target.columns) columns.push_back(column.column);
  result.originals = find_originals(table, columns, columns.size() - target.columns.size(), rows);
  for (std::size_t row = 0; row < result.originals.size(); ++row)
    copies += result.originals[row] != row ? 1 : 0;
  return result;
}

Table Roles::without_identifiers(Table table) const {
  for (const std::size_t c : candidates) {
    Column& column = table.columns[c];
    const std::string reason = candidates.size() > 1 ? why_identifier(table, column) : "";
    if (!reason.empty()) column = {.name = column.name, .kind = Kind::ignored, .reason = reason};
  }
  return table;
}

}  // namespace saltus
