#include "train/framing.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "table/cells.h"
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

std::vector<double> sample_weights(const Table& table, RowSpan rows, const std::string& name) {
  std::vector<double> weights(table.rows, 1);
  const auto index = name.empty() ? std::nullopt : match_names({name}, names_in(table.columns))[0];
  if (!index) return weights;  // a validation table need not have them
  const Column& given = table.columns[*index];
  const Column column = given.kind == Kind::number ? given : as_kind(given, Kind::number);
  for (const std::uint32_t row : rows) {
    weights[row] = column.numbers[row];
    if (!(weights[row] >= 0) || std::isinf(weights[row])) {
      fail("{}: the weight in column {} is {}. Each row needs a weight of 0 or more.",
           place_of(table, row), quote(name),
           std::isnan(weights[row]) ? "missing" : fmt::format("{}", weights[row]));
    }
  }
  return weights;
}

// "a=2,b=3" is two items, but "Oslo, Norway=2" is one.
std::vector<double> listed_class_weights(const std::vector<std::string>& labels,
                                         const Names& items) {
  std::vector<double> weights(labels.size(), 1);
  for (std::string_view rest : items) {
    for (std::size_t from = 0; !rest.empty();) {
      const std::size_t equals = rest.find('=', from);
      if (equals == std::string_view::npos) {
        misuse(
            "--class-weight takes 'balanced', or LABEL=WEIGHT with a weight of 0 or more and a "
            "label "
            "from {}; not {}.",
            quote_some(labels), quote(rest));
      }
      const std::size_t end = std::min(rest.find(',', equals), rest.size());
      const auto weight = parse_number(trimmed(rest.substr(equals + 1, end - equals - 1)), '.');
      const std::int32_t label =
          match_categories({std::string(trimmed(rest.substr(0, equals)))}, labels)[0];
      from = equals + 1;
      if (label < 0 || !weight || *weight < 0) continue;
      weights[label] = *weight;
      rest.remove_prefix(std::min(end + 1, rest.size()));
      from = 0;
    }
  }
  return weights;
}

void apply_class_weights(const Target& target, const Truth& truth, RowSpan rows,
                         const Names& option, std::vector<double>& weights) {
  const auto label = [&](std::uint32_t row) { return static_cast<std::size_t>(truth[row]); };
  std::vector<double> factors(target.classes());
  if (option == Names("balanced")) {
    for (const std::uint32_t row : rows) factors[label(row)] += weights[row];
    for (double& factor : factors) factor = factor > 0 ? 1 / factor : 0;
  } else {
    factors = listed_class_weights(target.columns[0].labels, option);
  }
  for (const std::uint32_t row : rows) weights[row] *= factors[label(row)];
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
  settings = apply_recipe(given, {rows.size(), candidates.size(), target.task});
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

void check_truth(const Target& target, const Truth& truth, Binding& binding,
                 const TrainOptions& settings) {
  if (!target.has_classes() && settings.loss != Loss::poisson) return;
  const auto found =
      std::find_if(truth.begin(), truth.end(), [](double value) { return value < 0; });
  if (found == truth.end()) return;
  const std::size_t row = (found - truth.begin()) / target.columns.size();
  const TargetColumn& entry = target.columns[(found - truth.begin()) % target.columns.size()];
  const Column& column = binding.column(entry.column);
  const std::string place = place_of(binding.table(), row);
  if (target.has_classes()) {
    fail(
        "{}: column {} has the class {}, which is not one of {}. Remove the row, or train anew "
        "with that class.",
        place, quote(column.name), quote(column.categories[column.codes[row]]),
        quote_some(entry.labels));
  }
  fail(
      "{}: column {} holds {}, but the Poisson loss needs counts of 0 or more. Fix the cell, or "
      "pass --loss squared.",
      place, quote(column.name), *found);
}

std::vector<float> row_weights(const Table& table, const Target& target, const Truth& truth,
                               RowSpan rows, const TrainOptions& settings) {
  if (settings.sample_weight.empty() && settings.class_weight.empty()) return {};
  std::vector<double> weights = sample_weights(table, rows, settings.sample_weight);
  if (!settings.class_weight.empty())
    apply_class_weights(target, truth, rows, settings.class_weight, weights);
  double mean = 0;
  for (const std::uint32_t row : rows) mean += weights[row] / static_cast<double>(rows.size());
  if (mean == 0)
    fail("{}: all the rows' weights are zero. Give some row a weight above 0.", table.origin.name);
  std::vector<float> scaled(table.rows);
  for (const std::uint32_t row : rows) scaled[row] = static_cast<float>(weights[row] / mean);
  return scaled;
}

}  // namespace saltus
