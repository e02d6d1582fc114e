// A table made ready for training: split, encoded and weighted.
#pragma once

#include <vector>

#include "plans/roles.h"
#include "train/runner.h"

namespace saltus {

constexpr std::size_t kLeastRowsToAdapt = 200;  // fewer can tell no choice from luck

struct Problem {
  /// Chooses the folds and fits the encoder, but encodes no rows yet. With `declared` classes, even
  /// none, the table is only the first of several chunks.
  Problem(const Table& read, const TrainOptions& given, Workers& workers,
          const std::optional<Names>& declared = std::nullopt);

  /// Encodes the table's rows, and then any validation table's.
  void load(const Table& table, const TrainOptions& given, Workers& workers);

  /// A fit on all the folds, from the user's starting weights if there are any.
  Fit fit(const Settings& settings, const TrainOptions& given, double deadline) const;

  /// The fit whose members the model gets.
  Fit final_fit(const TrainOptions& given, double deadline) const;

  /// The same rows and folds for another model, with no rows encoded yet.
  Problem with_model(ModelData other) const;
  /// The rows that the encoder is fitted on: those that most of the model's members train on.
  const RowList& encoded_rows() const {
    return model.settings.has_folds() || !final_folds.empty() ? splitting.rows : folds[0].training;
  }

  ModelData model;  // all but its networks
  Dataset data;
  std::vector<Fold> folds;  // one for each member; all the same unless the settings have folds
  /// If there are any, `folds` only judge the settings, and the model's members train on these,
  /// which have every row.
  std::vector<Fold> final_folds;
  Splitting splitting;                  // by which the folds were made
  std::vector<std::size_t> texts;       // the columns that the user calls text
  std::vector<std::size_t> candidates;  // as in Roles

 private:
  Problem() = default;
};

/// Whether held-out rows are to choose the epochs.
inline bool chooses_length(const TrainOptions& given, const Settings& settings) {
  return settings.recipe == Recipe::standard && !given.epochs && !given.schedule &&
         !given.patience && !given.members;
}

}  // namespace saltus
