#pragma once

#include <filesystem>
#include <vector>

#include "saltus/model.h"

namespace saltus {

/// Without a target, a table that had no header is trained on its last column.
Model train(const Table& table, const TrainOptions& options);

/// Begins one network with a single epoch on `chunk`. The first chunks fix the scaling and the
/// categories.
/// `classes` declares labels that the chunk may lack. The default recipe is `plain`.
Model partial_fit(const Table& chunk, const TrainOptions& options, const Names& classes = {});
/// A model that has had one more epoch, on `chunk`. Of the options, only `learning_rate`,
/// `sample_weight`, `threads`, `device` and `interrupted` count; the rest are the model's.
Model partial_fit(const Model& model, const Table& chunk, const TrainOptions& options = {});

struct CrossValidation {
  Task task = Task::regression;
  Scores mean;  ///< The main scores, averaged over the folds.
  std::vector<Scores> folds;
  Messages warnings;
};

/// Trains with `options` once for each fold, and scores the rows that it left out.
CrossValidation cross_validate(const Table& table, const TrainOptions& options, int folds = 5);

/// Reads a JSON list of layers, each {"weights": [inputs][units], "biases": [units]}.
std::vector<LayerWeights> read_weights(const std::filesystem::path& path);

}  // namespace saltus
