// Rows that lie near a table's own, on which a model can be asked for its outputs.
#pragma once

#include "base/random.h"
#include "table/binding.h"

namespace saltus {

/// So many rows of the schema's inputs, which must be more than the bound table has: its own, and
/// then rows that take some cells from other rows.
Table with_synthetic_rows(Binding& binding, std::size_t count, Random random);

}  // namespace saltus
