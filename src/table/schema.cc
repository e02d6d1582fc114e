#include "table/schema.h"

#include <algorithm>
#include "base/fail.h"
#include "table/lookup.h"

namespace saltus {

std::vector<std::size_t> Schema::inputs() const {
  std::vector<std::size_t> positions;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    if (columns[c].is_input()) positions.push_back(c);
  }
  return positions;
}

std::optional<std::size_t> Schema::exposure() const {
  const auto found = std::ranges::find_if(columns, &SchemaColumn::is_exposure);
  return found == columns.end() ? std::nullopt
                                : std::optional<std::size_t>(found - columns.begin());
}

Schema schema_of(const Table& table) {
  Schema schema{{}, table.origin.reading, table.origin.has_header};
  for (const Column& column : table.columns) {
    schema.columns.push_back({.name = column.name,
                              .kind = column.kind,
                              .format = column.format,
                              .unit = column.unit,
                              .has_units = column.kind == Kind::number && !column.codes.empty(),
                              .is_extra = column.is_extra});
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
  for (const int omitted :
       {0, 1, 2, 3}) {  // none; then the extra columns, the targets and the weights
    positions.assign(columns.size(), std::nullopt);
    next = 0;
    for (std::size_t c = 0; c < columns.size(); ++c) {
      const bool is_omitted = columns[c].unit_of || (omitted > 0 && columns[c].is_extra) ||
                              (omitted > 1 && columns[c].is_target) ||
                              (omitted > 2 && columns[c].is_weight);
      if (!is_omitted) positions[c] = next++;
    }
    if (next == names.size()) return positions;
  }
  fail("{} has {}, but the model takes {}, and without names on both sides they go by position.",
       source, counted(names.size(), "column"), next);
}

ColumnRules rules_for(const Schema& schema, std::size_t index) {
  const SchemaColumn& column = schema.columns[index];
  return {.name = column.name,
          .kind = column.is_weight ? Kind::number : column.kind,
          .from_model = true,
          .usual_format = column.format,
          .unit = column.unit,
          .has_units = column.has_units,
          .blanks_unreadable = std::ranges::count(schema.reading.number, column.name) > 0};
}

std::vector<ColumnRules> schema_rules(const Schema& schema, bool with_targets,
                                      const std::vector<std::string>& names, bool has_header,
                                      const std::string& source) {
  std::vector<ColumnRules> rules;
  rules.reserve(names.size());
  for (const std::string& name : names) rules.push_back({name, Kind::ignored, true});
  const auto places = locate(schema, names, has_header, source);
  for (std::size_t c = 0; c < places.size(); ++c) {
    const SchemaColumn& column = schema.columns[c];
    if (!places[c] || ((column.is_target || column.is_weight) && !with_targets)) continue;
    rules[*places[c]] = rules_for(schema, c);
    rules[*places[c]].name = names[*places[c]];
  }
  return rules;
}

Table empty_inputs(const Schema& schema) {
  Table table;
  for (const std::size_t c : schema.inputs()) {
    const SchemaColumn& input = schema.columns[c];
    Column& column =
        table.columns.emplace_back(Column{input.name, input.kind, {}, {}, input.categories});
    if (input.kind == Kind::category)
      column.categories.emplace_back("\n");  // no cell is so, once trimmed
  }
  return table;
}

}  // namespace saltus
