// The columns that a model was trained on, by which later tables are read.
#pragma once

#include <string>
#include <vector>

#include "table/typing.h"

namespace saltus {

struct SchemaColumn {
  std::string name;
  Kind kind = Kind::ignored;  // a classification's target is a category
  std::string format;
  bool is_target = false;
  bool is_weight = false;
};

struct Schema {
  std::vector<SchemaColumn> columns;  // all of them, in the table's order
  std::vector<std::string> missing;
  bool has_header = true;
};

Schema schema_of(const Table& table);

/// For each of the schema's columns, its position among `names`, if it is there. Without a header,
/// columns go by position, and the targets and weights may be left out.
std::vector<std::optional<std::size_t>> locate(const Schema& schema,
                                               const std::vector<std::string>& names,
                                               bool has_header, const std::string& source);

/// Writes out the cells of `column`, and reads them again by these rules.
Column reread(const Column& column, const ColumnRules& rules, const Names& missing);
inline Column as_kind(const Column& column, Kind kind) {
  return reread(column, {.name = column.name, .kind = kind, .from_model = true}, {});
}

}  // namespace saltus
