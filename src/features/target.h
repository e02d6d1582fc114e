// What a model predicts: its task, labels and scaling, and both directions between those and a
// network's outputs.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/rows.h"
#include "program.h"
#include "saltus/results.h"
#include "table/binding.h"

namespace saltus {

struct TargetColumn {
  std::size_t column = 0;  // in the schema
  std::vector<std::string> labels{};
  double centre = 0;  // a regression's value is centre + scale × output
  double scale = 1;
  bool has_numeric_labels = false;
  std::optional<double> floor{};       // no prediction is below it
  std::vector<double> placeholders{};  // values that mean missing
};

struct Target {
  Task task = Task::regression;
  std::vector<TargetColumn> columns{};
  std::size_t positive = 1;  // the label whose probability a sigmoid gives
  double threshold = 0.5;
  /// If the class weights move the decision and not the loss, each class's. A multiclass prediction
  /// then has the largest probability × weight.
  std::vector<double> decision_weights{};

  bool has_classes() const { return task != Task::regression; }
  std::size_t outputs() const {
    return task == Task::multiclass ? columns[0].labels.size() : columns.size();
  }
  /// The probabilities in a row of Predictions.
  std::size_t classes() const { return task == Task::binary ? 2 : has_classes() ? outputs() : 0; }
  /// Adds the operations that do what `decode` does.
  void lower(Program& program, op::Value outputs, std::optional<op::Value> exposure) const;
};

/// The targets' cells as [rows, targets]: a number, or a label's position.
using Labels = std::vector<double>;  // NaN is missing
constexpr double kUnknownLabel = -1;

/// Guesses the task if the options leave it open, and collects the labels or takes the `declared`
/// ones.
Target plan_target(const Table& table, const std::vector<std::size_t>& columns,
                   const TrainOptions& options, const Names& declared,
                   bool may_have_one_class = false);
Labels read_labels(const Target& target, Binding& binding);
/// The rows in which some target is given.
RowList labelled_rows(const Target& target, const Labels& labels);
/// Throws unless the cell is a number of 0 or more.
double exposure_at(const Table& table, const Column& column, std::size_t row);
/// For each row of the table, with 0 for all but `rows`. Empty if the model has no exposure.
std::vector<double> read_exposures(Binding& binding, RowSpan rows);
/// The labels per unit of exposure, which is what networks learn.
Labels rates_of(Labels labels, std::span<const double> exposures);

/// Standardises a regression's targets. For a log link they are only divided by their mean, to stay
/// positive.
void fit_target_scale(Target& target, const Labels& labels, RowSpan rows, Loss loss);

/// As Examples::targets.
std::vector<float> encode_labels(const Target& target, const Labels& labels);
/// `outputs` is [rows, target.outputs()]. `exposures` is empty, or has one for each row.
Predictions decode(const Target& target, std::span<const float> outputs,
                   std::span<const double> exposures);
Predictions blank_predictions(const Target& target, std::size_t rows);
/// Into the rows of `result` from `first`.
void decode(const Target& target, std::span<const float> outputs, std::span<const double> exposures,
            double threshold, std::size_t first, Predictions& result);

}  // namespace saltus
