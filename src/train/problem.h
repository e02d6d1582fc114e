// A table made ready for the engine: split, encoded and weighted.
#pragma once

#include <vector>

#include "model/model_data.h"
#include "train/framing.h"

namespace saltus {

/// Encoded rows, from one table or several.
struct Dataset {
  /// Encodes `table` as `model` would, and returns those of its rows that have a target.
  RowList append(const ModelData& model, const Table& table, Workers& workers);
  Examples<float> examples() const {
    return {{inputs.data()}, targets.data(), weights.empty() ? nullptr : weights.data()};
  }

  std::size_t rows = 0;
  Truth truth{};
  std::vector<float> inputs{}, targets{}, weights{};
};

struct Problem {
  ModelData model;  // all but its networks
  Dataset data;     // the training table's rows, then any validation table's
  std::vector<Fold> folds;
};

/// With `declared` classes, even none, the table is only the first of several chunks.
Problem prepare(const Table& table, const TrainOptions& options, Workers& workers,
                const std::optional<Names>& declared = std::nullopt);

}  // namespace saltus
