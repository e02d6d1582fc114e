// Starting parameters: drawn, or given.
#pragma once

#include <vector>

#include "base/random.h"
#include "network/network.h"
#include "saltus/options.h"

namespace saltus {

std::vector<float> initial_parameters(const Shape& shape, const TrainOptions& settings,
                                      Random random);

}  // namespace saltus
