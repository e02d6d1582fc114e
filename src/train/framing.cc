#include "train/framing.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "encode/survey.h"
#include "model/dataset.h"
#include "table/columns.h"
#include "table/lookup.h"
#include "train/checks.h"
#include "train/recipes.h"

namespace saltus {
namespace {

std::vector<std::size_t> target_columns(const Table& table, const TrainOptions& options) {
  const std::vector<std::string> names = names_in(table.columns);
  if (!options.target.empty()) return select_columns(options.target, names, "--target");
  if (!table.origin.has_header && !names.empty()) return {names.size() - 1};
  misuse("which column is to be predicted? Pass --target with one of {}.", quote_some(names, 200));
}

std::optional<std::size_t> one_column(const Table& table, const std::string& name,
                                      const char* flag) {
  if (name.empty()) return std::nullopt;
  const auto columns = select_columns({name}, names_in(table.columns), flag);
  if (columns.size() > 1 || table.columns[columns[0]].kind == Kind::ignored) {
    misuse("{} takes one column, which must not be ignored.", flag);
  }
  return columns[0];
}

}  // namespace

Framing::Framing(const Table& table, const TrainOptions& given, const Names& classes)
    : schema(schema_of(table)), group(one_column(table, given.group, "--group")) {
  check_ranges(given);
  check_table(table);
  const std::vector<std::size_t> targets = target_columns(table, given);
  const auto weight = one_column(table, given.sample_weight, "--sample-weight");
  if (table.rows == 0) fail("{} has a header, but no rows.", table.origin.name);
  target = plan_target(table, targets, given, classes);
  for (std::size_t c = 0; c < table.columns.size(); ++c) {
    SchemaColumn& column = schema.columns[c];
    column.is_target = std::count(targets.begin(), targets.end(), c) > 0;
    column.is_weight = c == weight;
    if (column.is_target && target.has_classes()) column.kind = Kind::category;
    if (column.is_target && !target.has_classes()) column.kind = Kind::number;
    if (!column.is_target && c != weight && c != group) candidates.push_back(c);
  }
  Binding binding(schema, table);
  truth = read_truth(target, binding);
  rows = rows_with_truth(target, truth);
  if (rows.empty()) fail("{} has no row in which all the targets are given.", table.origin.name);
  settings = apply_recipe(given, {rows.size(), target.task});
  settings.target.clear();
  for (const std::size_t c : targets) settings.target.push_back(table.columns[c].name);
  if (weight) settings.sample_weight = table.columns[*weight].name;
  check_combination(given, settings);
  check_truth(target, truth, binding, settings);
}

Splitting Framing::splitting(const Table& table, Stream stream) const {
  Splitting result{*settings.split, rows, std::vector<std::uint32_t>(table.rows),
                   random_for(settings, stream)};
  if (group) {
    const Column names = as_kind(table.columns[*group], Kind::category);
    for (const std::uint32_t row : rows) result.keys[row] = names.codes[row] + 1;
  } else if (target.has_classes()) {
    for (const std::uint32_t row : rows)
      result.keys[row] = static_cast<std::uint32_t>(truth[row * target.columns.size()]);
  }
  return result;
}

Table without_identifiers(Table table, const std::vector<std::size_t>& candidates) {
  for (const std::size_t c : candidates) {
    Column& column = table.columns[c];
    const std::string reason = candidates.size() > 1 ? why_identifier(table, column) : "";
    if (!reason.empty()) column = {.name = column.name, .kind = Kind::ignored, .reason = reason};
  }
  return table;
}

}  // namespace saltus
