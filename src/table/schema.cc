#include "table/schema.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "table/column_builder.h"
#include "table/dates.h"
#include "table/lookup.h"

namespace saltus {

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
  const std::size_t rows =
      column.kind == Kind::category ? column.codes.size() : column.numbers.size();
  for (std::size_t row = 0; row < rows; ++row) {
    if (column.kind == Kind::category) {
      builder.add(
          column.codes[row] < 0 ? "" : std::string_view(column.categories[column.codes[row]]),
          row + 1);
      continue;
    }
    const double value = column.numbers[row];
    const auto spelled = std::isnan(value) ? column.spellings.end() : column.spellings.find(value);
    if (spelled != column.spellings.end()) {
      builder.add(spelled->second, row + 1);
    } else {
      const bool is_date = column.kind == Kind::date && !std::isnan(value);
      builder.add(is_date ? date_text(value) : fmt::format("{}", value + 0.0), row + 1);
    }
  }
  return builder.finish("");
}

}  // namespace saltus
