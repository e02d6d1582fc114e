#pragma once

#include <span>
#include <vector>

#include "saltus/train.h"
#include "train/runner.h"

namespace saltus {

/// A model for each table, by the deadline. They train side by side, unless they are searches.
/// `others` are the rows that an only table was sampled from.
std::vector<Model> train_each(std::span<const Table> tables, const TrainOptions& given,
                              Runner& runner, double deadline, const OtherRows* others = nullptr);

}  // namespace saltus
