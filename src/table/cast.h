// Changing a column's kind. Text is parsed, but a number is never printed and read again.
#pragma once

#include "table/typing.h"

namespace saltus {

/// The column as `rules.kind`. Text with no kind given becomes whatever its cells show.
Column cast(const Column& column, const ColumnRules& rules, const CellRules& cells = {});

inline Column cast(const Column& column, Kind kind) {
  return cast(column, {.name = column.name, .kind = kind, .from_model = true});
}

/// The numbers with the user's missing markers blanked, which match in the numbers' own precision.
/// Nothing if no marker is there.
std::optional<Numbers> without_markers(const Numbers& numbers, const CellRules& cells);

}  // namespace saltus
