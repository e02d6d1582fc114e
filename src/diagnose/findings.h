// Faults in a model, in plain words. docs/lab.md has the definitions and thresholds.
#pragma once

#include <vector>

#include "model/dataset.h"
#include "saltus/lab.h"

namespace saltus {

/// At most `most` of the rows, drawn at random and in a random order.
RowList some_of(RowList rows, std::size_t most);

std::vector<Finding> findings_in_layers(const std::vector<LayerReport>& layers);
/// From the model's own record of training, and its `scores` on some rows, if there are any.
std::vector<Finding> findings_in_scores(const ModelData& model, const Scores* scores);
/// `rows` must be in a random order.
std::vector<Finding> find_leaks(const ModelData& model, const Dataset& data, RowSpan rows);

/// All three, the serious first.
std::vector<Finding> diagnose(const ModelData& model, const std::vector<LayerReport>& layers,
                              const Scores& scores, const Dataset& data, RowSpan rows);

}  // namespace saltus
