// Starting parameters: drawn, or given.
#pragma once

#include <vector>

#include "base/random.h"
#include "base/rows.h"
#include "train/fit.h"

namespace saltus {

/// Init::data looks at some of the fold's training rows.
std::vector<float> initial_parameters(const Fit& fit, const Fold& fold, Random random);

/// Throws unless the weights fit the shape, which must have no embedding.
std::vector<float> given_parameters(const Shape& shape, const std::vector<LayerWeights>& given);

}  // namespace saltus
