// A table made ready for the engine: split, encoded and weighted.
#pragma once

#include <vector>

#include "model/dataset.h"
#include "train/framing.h"

namespace saltus {

struct Problem {
  ModelData model;          // all but its networks
  Dataset data;             // the training table's rows, then any validation table's
  std::vector<Fold> folds;  // one for each member; all the same if `validation` is set
};

/// With `declared` classes, even none, the table is only the first of several chunks.
Problem prepare(const Table& table, const TrainOptions& options, Workers& workers,
                const std::optional<Names>& declared = std::nullopt);

}  // namespace saltus
