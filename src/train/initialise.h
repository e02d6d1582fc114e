// Starting parameters: drawn, or given.
#pragma once

#include <vector>

#include "base/random.h"
#include "base/rows.h"
#include "model/settings.h"
#include "network/network.h"

namespace saltus {

/// Init::data looks at some of the `rows` of `inputs`.
std::vector<float> initial_parameters(const Shape& shape, const Settings& settings,
                                      const std::vector<float>& inputs, RowSpan rows,
                                      Random random);

/// Throws unless the weights fit the shape, which must have no embedding.
std::vector<float> given_parameters(const Shape& shape, const std::vector<LayerWeights>& given);

}  // namespace saltus
