// The training loop: an epoch, its report and its checkpoint, until something ends it.
#pragma once

#include <span>

#include "train/problem.h"
#include "train/stopper.h"

namespace saltus {

/// Trains the problems side by side, and fills in each one's networks, history and ending.
void run_epochs(std::span<Problem> problems, Workers& workers, Stopper& stopper);

}  // namespace saltus
