// Tables that are built in a program, not read from a file.
#include <utility>

#include "table/column_builder.h"
#include "table/columns.h"
#include "table/lookup.h"
#include "table/reader.h"

namespace saltus {

Column number_column(std::string name, std::vector<double> values) {
  return {.name = std::move(name), .numbers = std::move(values)};
}

Column category_column(std::string name, const std::vector<std::string>& values) {
  const CellRules rules("", {.raw = true});
  ColumnBuilder builder({.name = std::move(name), .kind = Kind::category}, rules, values.size());
  for (std::size_t row = 0; row < values.size(); ++row) builder.add(values[row], row + 1);
  return builder.finish("");
}

Table interpret(Table table, const ReadOptions& options) {
  check_table(table);
  std::vector<ColumnRules> all_rules = column_rules(names_in(table.columns), options);
  for (std::size_t c = 0; c < all_rules.size(); ++c) {
    ColumnRules& rules = all_rules[c];
    Column& column = table.columns[c];
    const bool declared = column.declared || rules.kind;
    if (rules.kind == Kind::ignored)
      column = {.name = column.name, .kind = Kind::ignored, .reason = "as asked"};
    if (!rules.kind && (column.declared || column.kind != Kind::category)) rules.kind = column.kind;
    const bool may_hold_stand_ins =
        !options.missing.empty() && column.kind != Kind::date && column.kind != Kind::ignored;
    if (rules.kind != column.kind || may_hold_stand_ins)
      column = reread(column, rules, options.missing);
    column.declared = declared;
  }
  table.origin.missing = options.missing;
  return table;
}

}  // namespace saltus
