// The scores and findings in a training summary.
#pragma once

#include <vector>

#include "train/problem.h"

namespace saltus {

/// A network's outputs on the chosen rows, as [rows, outputs].
std::vector<float> outputs_on(const Network& network, const Dataset& data, RowSpan rows,
                              Workers& workers);

/// The scores of the model's networks on the problem's held-out rows, or else its training rows.
Scores held_out_scores(const ModelData& model, const Problem& problem, Workers& workers);

/// Fills in the summary's scores and findings, and the model's record.
void assess(Problem& problem, Workers& workers);

}  // namespace saltus
