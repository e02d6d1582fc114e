// A table made ready for training: split, encoded and weighted.
#pragma once

#include <vector>

#include "plans/roles.h"
#include "train/runner.h"

namespace saltus {

constexpr std::size_t kLeastRowsToAdapt = 200;  // fewer can tell no choice from luck

/// All of a Problem but its encoded rows.
struct ProblemLayout {
  ModelData model;          // all but its networks
  std::vector<Fold> folds;  // one for each member; all the same unless the settings have folds
  /// If there are any, `folds` only judge the settings, and the model's members train on these,
  /// which have every row.
  std::vector<Fold> final_folds;
  Splitting splitting;                  // by which the folds were made
  std::vector<std::size_t> texts;       // the columns that the user calls text
  std::vector<std::size_t> candidates;  // as in Roles
};

struct Problem : ProblemLayout {
  explicit Problem(ProblemLayout layout) : ProblemLayout(std::move(layout)) {}
  /// Chooses the folds and fits the encoder, but encodes no rows yet. With `declared` classes, even
  /// none, the table is only the first of several chunks.
  Problem(const Table& read, const TrainOptions& given, Workers& workers,
          const std::optional<Names>& declared = std::nullopt);

  /// Encodes the table's rows, and then any validation table's.
  void load(const Table& table, const TrainOptions& given, Workers& workers);

  /// A fit on all the folds, from the user's starting weights if there are any.
  Fit fit(const Settings& settings, const TrainOptions& given, double deadline) const;

  /// The fit again on the final folds, with the length and calibration that its result found.
  Fit refit(Fit judged, const Progress& progress, double deadline) const;

  /// The rows that the encoder is fitted on: those that most of the model's members train on.
  const RowList& encoded_rows() const {
    return model.settings.has_folds() || !final_folds.empty() ? splitting.rows : folds[0].training;
  }

  Dataset data;
};

/// Whether the user has left the length of training to the recipe.
inline bool has_open_length(const TrainOptions& given, const Settings& settings) {
  return settings.recipe != Recipe::plain && !given.epochs && !given.schedule && !given.patience;
}

/// Whether short runs are to choose that length.
inline bool chooses_length(const TrainOptions& given, const Settings& settings) {
  return has_open_length(given, settings) && settings.recipe != Recipe::fast && !given.members;
}

}  // namespace saltus
