// Faults in a model, in plain words. docs/lab.md has the definitions and thresholds.
#pragma once

#include <vector>

#include "model/dataset.h"
#include "saltus/lab.h"

namespace saltus {

/// From the model's own record of training, and its `scores` on some rows, if there are any.
std::vector<Finding> findings_in_scores(const ModelData& model, const Scores* scores);

/// Those, and faults in the layers and leaks in `rows`, which are in a random order. The serious
/// come first.
std::vector<Finding> diagnose(const ModelData& model, const std::vector<LayerReport>& layers,
                              const Scores& scores, const Dataset& data, RowSpan rows,
                              Workers& workers);

}  // namespace saltus
