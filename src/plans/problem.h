// A table made ready for training: split, encoded and weighted.
#pragma once

#include <vector>

#include "plans/other_rows.h"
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
  const OtherRows* others = nullptr;    // if the table is a sample
  double sample_stretch = 1;            // a fit on the sample alone gets so many times the epochs
  std::vector<OtherInputs> other_inputs;
  std::size_t table_rows = 0;  // any later rows of the Dataset are a validation table's
  RowList positions;           // in the whole table, if these rows are a sample
};

struct Problem : ProblemLayout {
  explicit Problem(ProblemLayout layout) : ProblemLayout(std::move(layout)) {}
  /// Chooses the folds and fits the encoder, but encodes no rows yet. With `declared` classes, even
  /// none, the table is only the first of several chunks.
  Problem(const Table& read, const TrainOptions& given, Workers& workers,
          const std::optional<Names>& declared = std::nullopt, const OtherRows* rest = nullptr);

  /// Encodes the table's rows, and then any validation table's.
  void load(const Table& table, const TrainOptions& given, Workers& workers);

  /// A fit on all the folds, from the user's starting weights if there are any.
  Fit fit(const Settings& settings, const TrainOptions& given, double deadline) const;

  /// A fit of these settings, as the model's own members do it: on all the rows, and on any final
  /// folds, with the length and calibration that it found when it was `judged`.
  Fit final_fit(Fit fit, const Settings& settings, const Progress& judged, double deadline) const;

  /// The rows that the encoder is fitted on: those that most of the model's members train on.
  const RowList& encoded_rows() const {
    return model.settings.has_folds() || !final_folds.empty() ? splitting.rows : folds[0].training;
  }

  Dataset data;
  std::shared_ptr<const RowStore> store;  // the other rows, for the model's own members

 private:
  void split(const Table& table, const TrainOptions& given, Roles& roles, bool is_first_chunk);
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
