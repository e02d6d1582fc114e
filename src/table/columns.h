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
/// Adds the rows of a column of the same kind.
void append_rows(Column& column, const Column& more);
/// The chosen rows as a table of their own; messages still name their lines in the file.
Table take_rows(const Table& table, RowSpan rows);

}  // namespace saltus
