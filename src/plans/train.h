#pragma once

#include <span>
#include <vector>

#include "saltus/train.h"
#include "train/runner.h"

namespace saltus {

/// A model for each table, by the deadline. They train side by side, unless they are searches.
/// An only table may be that of a `sample`.
std::vector<Model> train_each(std::span<const Table> tables, const TrainOptions& given,
                              Runner& runner, double deadline,
                              const TrainingTable* sample = nullptr);

}  // namespace saltus
