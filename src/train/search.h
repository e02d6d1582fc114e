// The `best` recipe: trials are screened on a few folds, the promising ones get the rest, and the
// model averages a few of those.
#pragma once

#include <functional>

#include "train/fit.h"
#include "train/stopper.h"

namespace saltus {

/// Runs a round somewhere else, and returns when all its fits are delivered.
using Dispatch = std::function<void(const Problem&, const Round&)>;

/// Fills in the model's networks, settings and record of the search, and the summary's history and
/// ending. Without `dispatch`, the workers do the fits.
void run_search(Problem& problem, const TrainOptions& given, Workers& workers, Stopper& stopper,
                const Dispatch& dispatch);

}  // namespace saltus
