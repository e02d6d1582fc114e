// A recipe is a set of option values, for the options that the user left unset.
#pragma once

#include <cstddef>

#include "saltus/options.h"

namespace saltus {

/// All that a recipe may know of a table.
struct TableShape {
  std::size_t rows = 0;
  Task task = Task::regression;
};

/// The options with every setting filled in. Those that may rightly be absent stay so: threshold,
/// output_activation, target_loss, time_limit, trials, the embedding's two and, where folds take
/// its place, validation.
TrainOptions apply_recipe(TrainOptions options, const TableShape& table);

}  // namespace saltus
