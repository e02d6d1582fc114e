// The columns that a model was trained on, by which later tables are read.
#pragma once

#include <string>
#include <vector>

#include "saltus/table.h"

namespace saltus {

struct SchemaColumn {
  std::string name;
  Kind kind = Kind::ignored;  // a classification's target is a category
  std::string format;
  bool is_target = false;
};

struct Schema {
  std::vector<SchemaColumn> columns;  // all of them, in the table's order
  std::vector<std::string> missing;
  bool has_header = true;
};

Schema schema_of(const Table& table);

/// For each of the schema's columns, its position among `names`, if it is there. Without a header,
/// columns go by position, and the targets may be left out.
std::vector<std::optional<std::size_t>> locate(const Schema& schema,
                                               const std::vector<std::string>& names,
                                               bool has_header, const std::string& source);

/// `column` as one of another kind, as if its cells had been read from a file for a model.
Column convert_column(const Table& table, const Column& column, Kind kind,
                      const std::string& format);

}  // namespace saltus
