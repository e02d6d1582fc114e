#include "table/binding.h"

#include "base/fail.h"
#include "table/cast.h"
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
  if (const auto known = converted_.find(index); known != converted_.end()) return known->second;
  if (!places_[index] && wanted.unit_of)
    return converted_[index] = units_of(column(*wanted.unit_of), wanted.name);
  if (!has(index)) {
    fail("{} has no column {}, which the model needs. Its columns are {}.", table_.origin.name,
         quote(wanted.name), quote_some(names_in(table_.columns), 20));
  }
  const Column& found = table_.columns[*places_[index]];
  if (found.kind != wanted.kind)
    return converted_[index] = cast(found, rules_for(schema_, index), cells_);
  if (found.kind != Kind::number || wanted.is_target) return found;
  const std::optional<Numbers> blanked = without_markers(found.numbers, cells_);
  return blanked
             ? converted_[index] = {found.name, found.kind, *blanked, found.codes, found.categories}
             : found;
}

std::vector<std::int32_t> Binding::match(const Column& column,
                                         const std::vector<std::string>& known) const {
  return match_categories(column.categories, known, cells_);
}

}  // namespace saltus
