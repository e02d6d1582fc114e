// Tables and figures for a person at a terminal.
#pragma once

#include "saltus/text.h"

namespace saltus {

using Row = std::vector<std::string>;

/// Aligns printable cells in columns. `right` has an 'r' for each that is set to the right.
std::string aligned(const std::vector<Row>& rows, const std::string& right = "");

}  // namespace saltus
