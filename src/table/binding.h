// A table's columns, seen as a model's schema wants them.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "base/rows.h"
#include "table/schema.h"

namespace saltus {

/// Throws if a table built in memory has uneven columns, stray codes or unusable names.
void check_table(const Table& table);

class Binding {
 public:
  Binding(const Schema& schema, const Table& table);

  const Table& table() const { return table_; }
  /// The table's column for one of the schema's, as that kind. Throws if it is not there.
  const Column& column(std::size_t index);

 private:
  const Schema& schema_;
  const Table& table_;
  std::vector<std::optional<std::size_t>> places_;
  std::deque<Column> converted_;
};

/// For each of `seen`, its position in `known`: the same text, or else its one near match, or -1.
std::vector<std::int32_t> match_categories(const std::vector<std::string>& seen,
                                           const std::vector<std::string>& known);

/// The chosen rows as a table of their own; messages still name their lines in the file.
Table take_rows(const Table& table, RowSpan rows);

}  // namespace saltus
