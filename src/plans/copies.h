// Whole rows that are copies of others. A model that has trained on one copy knows the rest, so
// scoring it on them would flatter it.
#pragma once

#include <string>

#include "base/rows.h"
#include "saltus/table.h"

namespace saltus {

/// As Splitting::originals, by these columns, of which the first so many are inputs. Empty unless
/// the rows repeat more than chance explains.
RowList find_originals(const Table& table, const std::vector<std::size_t>& columns,
                       std::size_t inputs, RowSpan rows);

std::string copies_warning(std::size_t copies);

}  // namespace saltus
