// A table's columns, seen as a model's schema wants them.
#pragma once

#include <map>
#include <vector>

#include "table/schema.h"

namespace saltus {

class Binding {
 public:
  Binding(const Schema& schema, const Table& table);

  const Table& table() const { return table_; }
  const Schema& schema() const { return schema_; }
  bool has(std::size_t index) const {
    return places_[index] && table_.columns[*places_[index]].kind != Kind::ignored;
  }
  /// The table's column for one of the schema's, as that kind, and with an input's missing markers
  /// blanked. Throws if it is not there.
  const Column& column(std::size_t index);
  /// The position in `known` of each of a column's categories, as from match_categories.
  std::vector<std::int32_t> match(const Column& column,
                                  const std::vector<std::string>& known) const;

 private:
  const Schema& schema_;
  const Table& table_;
  std::vector<std::optional<std::size_t>> places_;
  CellRules cells_{schema_.reading};
  std::map<std::size_t, Column> converted_;
};

}  // namespace saltus
