// The `best` recipe: trials are screened on a few folds, the promising ones get the rest, and the
// model averages a few of those.
#pragma once

#include "plans/problem.h"

namespace saltus {

Model search(Problem& problem, const TrainOptions& given, Runner& runner, double deadline);

}  // namespace saltus
