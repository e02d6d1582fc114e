// Temperature scaling: one factor on the output layer, so that probabilities match frequencies.
#pragma once

#include "train/problem.h"

namespace saltus {

/// Fits the factor to the networks' held-out rows, and folds it into their weights.
void calibrate(Problem& problem, Workers& workers);

}  // namespace saltus
