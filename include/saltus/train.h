#pragma once

#include <filesystem>
#include <vector>

#include "saltus/model.h"

namespace saltus {

/// Without a target, a table that had no header is trained on its last column.
Model train(const Table& table, const TrainOptions& options);

struct OtherRows;

/// All of a source's rows or, if it is large, a random sample and a way to read the others.
struct TrainingTable {
  Table table{};
  std::shared_ptr<const OtherRows> others{};
  std::vector<std::uint32_t> positions{};  ///< Of a sample's rows in the source.
};

/// Keeps within the options' `memory`. The source must outlive the result.
TrainingTable read_for_training(Source& source, const TrainOptions& options);
Model train(const TrainingTable& rows, const TrainOptions& options);
/// A model that has gone on to train on the source's rows, as with `partial_fit`, but in a random
/// order, within `memory`, and for `epochs`.
Model continue_training(const Model& model, Source& source, const TrainOptions& options = {});

/// Begins one network with a single epoch on `chunk`. The first chunks fix the scaling and the
/// categories.
/// `classes` declares labels that the chunk may lack. The default recipe is `plain`.
Model partial_fit(const Table& chunk, const TrainOptions& options, const Names& classes = {});
/// A model that has had one more epoch, on `chunk`. Of the options, only `learning_rate`,
/// `sample_weight`, `threads`, `device` and `interrupted` count; the rest are the model's.
Model partial_fit(const Model& model, const Table& chunk, const TrainOptions& options = {});

/// One small network that imitates `teacher` on the table's rows, and on rows that are made from
/// them. The table needs no target. Of the options, those of the network, the optimiser and the run
/// count.
Model distill(const Model& teacher, const Table& table, const TrainOptions& options = {});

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
