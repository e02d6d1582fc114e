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
  void lower(Program& program, op::Value outputs) const;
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
/// Standardises a regression's targets. Counts are only divided by their mean, to stay positive.
void fit_target_scale(Target& target, const Labels& labels, RowSpan rows, bool are_counts);

/// As Examples::targets.
std::vector<float> encode_labels(const Target& target, const Labels& labels);
/// `outputs` is [rows, target.outputs()].
Predictions decode(const Target& target, std::span<const float> outputs);
Predictions blank_predictions(const Target& target, std::size_t rows);
/// Into the rows of `result` from `first`.
void decode(const Target& target, std::span<const float> outputs, double threshold,
            std::size_t first, Predictions& result);

}  // namespace saltus
