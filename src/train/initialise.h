// Starting parameters: drawn, or given.
#pragma once

#include <vector>

#include "base/random.h"
#include "base/rows.h"
#include "network/network.h"
#include "saltus/options.h"

namespace saltus {

/// Init::data looks at some of the `rows` of `inputs`.
std::vector<float> initial_parameters(const Shape& shape, const TrainOptions& settings,
                                      const std::vector<float>& inputs, RowSpan rows,
                                      Random random);

}  // namespace saltus
