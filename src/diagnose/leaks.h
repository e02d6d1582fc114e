// Columns that alone all but give the target away.
#pragma once

#include "model/dataset.h"

namespace saltus {

/// `rows` must be in a random order.
Names leaking_columns(const ModelData& model, const Dataset& data, RowSpan rows, Workers& workers);

}  // namespace saltus
