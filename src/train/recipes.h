// A recipe is a set of values for the options that the user left unset.
#pragma once

#include <cstddef>

#include "model/settings.h"

namespace saltus {

/// All that a recipe may know of a table.
struct TableShape {
  std::size_t rows = 0;
  Task task = Task::regression;
};

Settings resolve(const TrainOptions& given, const TableShape& table);

/// Throws a UsageError for options that contradict each other, or that would have no effect.
void check_combination(const TrainOptions& given, const Settings& settings);

/// The most knots in a number's rank; 0 without embeddings.
std::size_t knots_for(const Settings& settings, std::size_t rows);

}  // namespace saltus
