#include "table/cast.h"

#include <cmath>
#include <numeric>
#include <unordered_map>

#include "base/fail.h"
#include "table/cells.h"
#include "table/column_builder.h"
#include "table/columns.h"
#include "table/dates.h"
#include "table/lookup.h"

namespace saltus {
namespace {

std::string category_name(const Column& column, std::size_t row, double value) {
  if (const auto spelled = column.spellings.find(value); spelled != column.spellings.end())
    return spelled->second;
  if (column.kind == Kind::date) return date_text(value);
  if (!column.magnitudes.empty() && std::abs(value) >= 0x1p53)
    return fmt::format("{}{}", value < 0 ? "-" : "", column.magnitudes[row]);
  if (column.numbers.floats() != nullptr && value != std::floor(value))
    return fmt::format("{}", static_cast<float>(value));
  return value == std::floor(value) && std::abs(value) < 1e20 ? fmt::format("{:.0f}", value + 0.0)
                                                              : fmt::format("{}", value);
}

// Each distinct number or date becomes a category.
Column categorise(const Column& column) {
  Column result{.name = column.name, .kind = Kind::category};
  std::unordered_map<double, std::int32_t> short_codes;
  std::unordered_map<std::string, std::int32_t> long_codes;
  result.codes.resize(column.numbers.size(), kMissingCode);
  for (std::size_t row = 0; row < result.codes.size(); ++row) {
    double value = column.numbers[row];
    if (std::isnan(value) && std::isnan(value = marker_in(value).value_or(NAN))) continue;
    const auto next = static_cast<std::int32_t>(result.categories.size());
    result.codes[row] =
        std::abs(value) < 0x1p53
            ? short_codes.try_emplace(value, next).first->second
            : long_codes.try_emplace(category_name(column, row, value), next).first->second;
    if (result.codes[row] == next) result.categories.push_back(category_name(column, row, value));
  }
  return result;
}

// Reads each distinct text once, in the order of the rows.
Column parse(const Column& text, const ColumnRules& rules, const CellRules& cells) {
  std::vector<std::size_t> counts(text.categories.size() + 1);
  for (const std::int32_t code : text.codes) ++counts[code + 1];
  ColumnBuilder builder(rules, cells);
  RowList places(counts.size());  // of each text among those that the builder has
  RowList rows(text.codes.size());
  for (std::uint32_t row = 0, added = 0; row < rows.size(); ++row) {
    const std::int32_t code = text.codes[row];
    if (const std::size_t count = std::exchange(counts[code + 1], 0); count > 0) {
      builder.add(code < 0 ? "" : std::string_view(text.categories[code]), row + 1, count);
      places[code + 1] = added++;
    }
    rows[row] = places[code + 1];
  }
  Column result = take_rows(builder.finish(""), rows);
  builder.check_readable();
  if (result.kind == Kind::category) append(result.variants, text.variants);
  return result;
}

// Integers that repeat, and that a double cannot tell apart, are codes.
bool holds_long_codes(const Column& column) {
  return !column.magnitudes.empty() &&
         2 * categorise(column).categories.size() <= column.magnitudes.size();
}

// Integers such as 20240131, in three spellings or more.
bool holds_compact_dates(const Column& column) {
  for (std::size_t row = 0; row < column.numbers.size(); ++row) {
    if (column.numbers[row] < 19'000'000 || column.numbers[row] > 21'010'000) return false;
  }
  const Column text = categorise(column);
  return text.categories.size() >= 3 && std::ranges::all_of(text.categories, is_compact_date);
}

}  // namespace

Column cast(const Column& column, const ColumnRules& rules, const CellRules& cells) {
  if (column.kind == Kind::category) return parse(column, rules, cells);
  if (rules.kind.value_or(column.kind) == column.kind) return column;
  if (rules.kind == Kind::number) {
    fail("column {} holds dates, but {} numbers.", quote(column.name),
         rules.from_model ? "the model needs" : "it is to be read as");
  }
  // Numbers can only be dates if their digits spell them, as 20240131 does.
  const bool stays = rules.kind == Kind::category && rules.from_model;
  return stays ? categorise(column) : parse(categorise(column), rules, cells);
}

std::optional<Numbers> without_markers(const Numbers& numbers, const CellRules& cells) {
  std::vector<double> values;
  for (const double marker : cells.missing_numbers()) {
    const double stored = numbers.floats() != nullptr ? static_cast<float>(marker) : marker;
    for (std::size_t row = 0; row < numbers.size(); ++row) {
      if (numbers[row] != stored) continue;
      while (values.size() < numbers.size()) values.push_back(numbers[values.size()]);
      values[row] = marked_blank(marker);
    }
  }
  return values.empty() ? std::nullopt : std::optional<Numbers>(std::move(values));
}

Table interpret(Table table, const ReadOptions& options) {
  check_table(table);
  const std::vector<std::string> names = names_in(table.columns);
  const CellRules cells(options);
  std::vector<ColumnRules> all_rules = column_rules(names, options);
  for (std::size_t c = 0; c < all_rules.size(); ++c) {
    ColumnRules& rules = all_rules[c];
    Column& column = table.columns[c];
    const bool declared = column.declared || rules.kind;
    if (rules.kind == Kind::ignored)
      column = {.name = column.name, .kind = Kind::ignored, .reason = "as asked"};
    if (!rules.kind && column.declared) rules.kind = column.kind;
    if (!rules.kind && holds_long_codes(column)) rules.kind = Kind::category;
    if (!rules.kind && column.kind == Kind::number && holds_compact_dates(column))
      rules.kind = Kind::date;
    if (column.kind == Kind::number && rules.kind.value_or(Kind::number) == Kind::number) {
      if (auto numbers = without_markers(column.numbers, cells)) column.numbers = *numbers;
    } else if (column.kind != Kind::ignored) {
      column = cast(column, rules, cells);
    }
    column.declared = declared;
  }
  table.origin.reading = column_options(names, options);
  return table;
}

}  // namespace saltus
