#include "table/binding.h"

#include <algorithm>

#include "base/fail.h"
#include "table/columns.h"
#include "table/lookup.h"

namespace saltus {

Binding::Binding(const Schema& schema, const Table& table)
    : schema_(schema),
      table_(table),
      places_(locate(schema, names_in(table.columns), table.origin.has_header, table.origin.name)) {
  check_table(table);
}

const Column& Binding::column(std::size_t index) {
  const SchemaColumn& wanted = schema_.columns[index];
  if (!places_[index] || table_.columns[*places_[index]].kind == Kind::ignored) {
    fail("{} has no column {}, which the model needs. Its columns are {}.", table_.origin.name,
         quote(wanted.name), quote_some(names_in(table_.columns), 20));
  }
  const Column& found = table_.columns[*places_[index]];
  const Names& applied = table_.origin.missing;
  const auto is_applied = [&](const std::string& text) {
    return std::count(applied.begin(), applied.end(), text) > 0;
  };
  const bool has_stand_ins =
      found.kind != Kind::date &&
      !std::all_of(schema_.missing.begin(), schema_.missing.end(), is_applied);
  if (found.kind == wanted.kind && !has_stand_ins) return found;
  const ColumnRules rules{
      .name = found.name, .kind = wanted.kind, .from_model = true, .usual_format = wanted.format};
  return converted_.emplace_back(reread(found, rules, schema_.missing));
}

}  // namespace saltus
