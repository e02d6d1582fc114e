// Making and checking columns, and taking rows from them.
#pragma once

#include "base/rows.h"
#include "saltus/table.h"

namespace saltus {

/// Throws if a table built in memory has uneven columns, stray codes or unusable names.
void check_table(const Table& table);

Column take_rows(const Column& column, RowSpan rows);
/// The unit of each of a column's numbers, as a column of categories.
Column units_of(const Column& numbers, std::string name);
/// The rows of one column or more of the same kind, with the first one's name and format. Their
/// categories may repeat.
Column concatenated(std::vector<Column> pieces);
/// The chosen rows as a table of their own; messages still name their lines in the file.
Table take_rows(const Table& table, RowSpan rows);

Table without_unused_categories(Table table);

}  // namespace saltus
