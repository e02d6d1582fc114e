#pragma once

#include <span>
#include <vector>

#include "saltus/train.h"
#include "train/search.h"

namespace saltus {

/// A model for each table, all trained side by side unless they are searches.
std::vector<Model> train_each(std::span<const Table> tables, const TrainOptions& options,
                              const Dispatch& dispatch = {});

}  // namespace saltus
