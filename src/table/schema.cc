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
  const auto inputs = static_cast<std::size_t>(
      std::count_if(columns.begin(), columns.end(), [](const auto& c) { return !c.is_target; }));
  if (names.size() != columns.size() && names.size() != inputs) {
    fail("{} has {}, but the model takes {}, and without names on both sides they go by position.",
         source, counted(names.size(), "column"), inputs);
  }
  std::vector<std::optional<std::size_t>> positions(columns.size());
  for (std::size_t c = 0, next = 0; c < columns.size(); ++c) {
    if (names.size() == columns.size() || !columns[c].is_target) positions[c] = next++;
  }
  return positions;
}

Column convert_column(const Table& table, const Column& column, Kind kind,
                      const std::string& format) {
  const CellRules rules("", {.missing = table.origin.missing, .raw = true});
  ColumnBuilder builder(
      {.name = column.name, .kind = kind, .from_model = true, .usual_format = format}, rules);
  for (std::size_t row = 0; row < table.rows; ++row) {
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
