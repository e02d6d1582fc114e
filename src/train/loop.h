// The training loop: an epoch, its report and its checkpoint, until something ends it.
#pragma once

#include "base/clock.h"
#include "train/ensemble.h"

namespace saltus {

/// Fills in the summary's history and ending. `clock` started with the whole job.
void run_epochs(Problem& problem, Ensemble& ensemble, Workers& workers, const Stopwatch& clock);

}  // namespace saltus
