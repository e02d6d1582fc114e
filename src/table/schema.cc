#include "table/schema.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/fail.h"
#include "table/column_builder.h"
#include "table/columns.h"
#include "table/dates.h"
#include "table/lookup.h"

namespace saltus {
namespace {

std::string text_of(const Column& column, double value) {
  if (std::isnan(value)) return "nan";
  if (const auto spelled = column.spellings.find(value); spelled != column.spellings.end())
    return spelled->second;
  return column.kind == Kind::date ? date_text(value) : fmt::format("{}", value + 0.0);
}

// Labels repeat, and are slow to write and read, so a number seen lately is not added again.
// Returns each row's cell among those added.
RowList add_numbers(const Column& column, ColumnBuilder& builder) {
  std::array<std::pair<std::uint64_t, std::optional<std::uint32_t>>, 256> recent{};
  RowList cells(column.numbers.size());
  for (std::uint32_t row = 0, added = 0; row < cells.size(); ++row) {
    const auto bits = std::bit_cast<std::uint64_t>(column.numbers[row]);
    auto& [known, cell] = recent[bits * 0x9e3779b97f4a7c15 >> 56];
    if (!cell || known != bits) {
      builder.add(text_of(column, column.numbers[row]), row + 1);
      std::tie(known, cell) = std::pair(bits, added++);
    }
    cells[row] = *cell;
  }
  return cells;
}

}  // namespace

Schema schema_of(const Table& table) {
  Schema schema{{}, table.origin.missing, table.origin.has_header};
  for (const Column& column : table.columns) {
    schema.columns.push_back({column.name, column.kind, column.format});
  }
  return schema;
}

std::vector<std::optional<std::size_t>> locate(const Schema& schema,
                                               const std::vector<std::string>& names,
                                               bool has_header, const std::string& source) {
  const auto& columns = schema.columns;
  if (has_header) {
    auto matches = match_names(names_in(columns), names);
    const auto is_found = [](auto match) { return match.has_value(); };
    if (schema.has_header || std::any_of(matches.begin(), matches.end(), is_found)) return matches;
  }
  std::vector<std::optional<std::size_t>> positions;
  std::size_t next = 0;
  for (const int omitted : {0, 1, 2}) {
    positions.assign(columns.size(), std::nullopt);
    next = 0;
    for (std::size_t c = 0; c < columns.size(); ++c) {
      const bool is_omitted =
          (omitted > 0 && columns[c].is_target) || (omitted > 1 && columns[c].is_weight);
      if (!is_omitted) positions[c] = next++;
    }
    if (next == names.size()) return positions;
  }
  fail("{} has {}, but the model takes {}, and without names on both sides they go by position.",
       source, counted(names.size(), "column"), next);
}

Column reread(const Column& column, const ColumnRules& rules, const Names& missing) {
  const CellRules cell_rules("", {.missing = missing, .raw = true});
  ColumnBuilder builder(rules, cell_rules);
  if (column.kind != Kind::category) {
    const RowList cells = add_numbers(column, builder);
    return take_rows(builder.finish(""), cells);
  }
  for (std::size_t row = 0; row < column.codes.size(); ++row) {
    const std::int32_t code = column.codes[row];
    builder.add(code < 0 ? "" : std::string_view(column.categories[code]), row + 1);
  }
  return builder.finish("");
}

}  // namespace saltus
