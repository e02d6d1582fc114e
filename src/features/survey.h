// Judgements about a column: whether it is worth using, and what about it deserves a warning.
#pragma once

#include <string>
#include <vector>

#include "features/sample.h"

namespace saltus {

/// Why the column tells the rows nothing (it is empty or constant), or "".
std::string why_uninformative(const Column& column, const ColumnSample& sample);
/// Why the column only tells the rows apart (a row number, an identifier or free text), or "".
std::string why_identifier(const Table& table, const Column& column);
/// Numbers that may stand for missing.
std::vector<std::string> doubts_about(const Column& column, const ColumnSample& sample);

}  // namespace saltus
