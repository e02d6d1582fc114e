// A table made ready for training: split, encoded and weighted.
#pragma once

#include <vector>

#include "plans/roles.h"
#include "train/runner.h"

namespace saltus {

struct Problem {
  /// Chooses the folds and fits the encoder, but encodes no rows yet. With `declared` classes, even
  /// none, the table is only the first of several chunks.
  Problem(const Table& read, const TrainOptions& given, Workers& workers,
          const std::optional<Names>& declared = std::nullopt);

  /// Encodes the table's rows, and then any validation table's.
  void load(const Table& table, const TrainOptions& given, Workers& workers);

  /// A fit on all the folds, from the user's starting weights if there are any.
  Fit fit(const Settings& settings, const TrainOptions& given, double deadline) const;

  ModelData model;  // all but its networks
  Dataset data;
  std::vector<Fold> folds;  // one for each member; all the same unless the settings have folds
};

}  // namespace saltus
