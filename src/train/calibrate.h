// Temperature scaling: one factor on the output layer, so that probabilities match frequencies.
#pragma once

#include "train/problem.h"

namespace saltus {

/// Fits the factor to the networks' held-out rows, and folds it into their weights. The networks
/// take the folds in turn.
void calibrate(std::span<Network> networks, const Problem& problem, std::span<const Fold> folds,
               Workers& workers);

}  // namespace saltus
