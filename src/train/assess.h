// The scores in a training summary.
#pragma once

#include <vector>

#include "train/problem.h"

namespace saltus {

/// A network's outputs on the chosen rows, as [rows, outputs].
std::vector<float> outputs_on(const Network& network, const Dataset& data, RowSpan rows,
                              Workers& workers);

/// Scores the problem's networks, and a constant guess, on the held-out rows or else the training
/// rows.
void assess(Problem& problem, Workers& workers);

}  // namespace saltus
