// The columns that a model was trained on, by which later tables are read.
#pragma once

#include <string>
#include <vector>

#include "table/typing.h"

namespace saltus {

struct SchemaColumn {
  std::string name{};
  Kind kind = Kind::ignored;  // a classification's target is a category
  std::string format{};
  bool is_target = false;
  bool is_weight = false;

  // What training saw in an input. A category's code is its position; after the categories come
  // one code for missing and one for unknown.
  double low = 0, high = 0, typical = 0;
  std::vector<std::string> categories{};

  std::vector<std::string> variants{};  // other spellings of them, for exports
  bool is_text = false;                 // its words are used too, so a new value is no surprise

  std::string unit{};
  bool has_units = false;
  std::optional<std::size_t> unit_of{};  // it is in no file, but holds the units of that column

  int direction = 0;         // 1 if the prediction never falls as it rises, -1 if it never rises
  bool is_extra = false;     // as in Column
  bool is_exposure = false;  // the prediction is proportional to it, and no network sees it

  bool is_input() const { return kind != Kind::ignored && !is_target; }
};

struct Schema {
  std::vector<SchemaColumn> columns{};  // all of them, in the table's order
  ReadOptions reading{};                // as in Origin
  bool has_header = true;

  /// The positions of the columns that prediction needs.
  std::vector<std::size_t> inputs() const;
  std::optional<std::size_t> exposure() const;
};

Schema schema_of(const Table& table);

/// For each of the schema's columns, its position among `names`, if it is there. Without a header,
/// columns go by position, and the targets and weights may be left out.
std::vector<std::optional<std::size_t>> locate(const Schema& schema,
                                               const std::vector<std::string>& names,
                                               bool has_header, const std::string& source);

/// How to read one of the schema's columns.
ColumnRules rules_for(const Schema& schema, std::size_t index);

/// How a source is to read each of its columns for a model: those that it lacks are ignored.
std::vector<ColumnRules> schema_rules(const Schema& schema, bool with_targets,
                                      const std::vector<std::string>& names, bool has_header,
                                      const std::string& source);

/// The model's input columns with no rows. Each category has its codes' texts, the last of which
/// stands for an unknown category.
Table empty_inputs(const Schema& schema);

}  // namespace saltus
