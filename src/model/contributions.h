// Each column's share of a prediction: its Shapley value, measured from a typical row.
#pragma once

#include "model/model_data.h"

namespace saltus {

/// Throws unless the model has a target at that position.
void check_target(const Target& target, std::size_t position);
/// What a row's contributions add up to: its position among the row's values for a regression, and
/// otherwise among its probabilities.
std::size_t explained_output(const Target& plan, const Predictions& predictions, std::size_t row,
                             std::size_t target);
/// As Model::contributions, for the bound table whose `predictions` these are.
std::vector<double> contributions_of(const ModelData& model, Binding& binding,
                                     const Predictions& predictions, std::size_t target,
                                     const PredictOptions& options);

}  // namespace saltus
