// How much each column matters to a model, measured cheaply enough for every training run.
#pragma once

#include "model/model_data.h"

namespace saltus {

/// For each of the schema's inputs, its share of how far the first network's outputs move when a
/// column's inputs are shuffled among some of `rows`, which are in a random order.
std::vector<float> importance_in_outputs(const ModelData& model, const Examples<float>& examples,
                                         RowSpan rows, Workers& workers);

}  // namespace saltus
