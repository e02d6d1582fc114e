// A table's columns, seen as a model's schema wants them.
#pragma once

#include <deque>
#include <vector>

#include "table/schema.h"

namespace saltus {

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

}  // namespace saltus
