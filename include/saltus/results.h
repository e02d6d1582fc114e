// What training, prediction and evaluation give back.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "saltus/options.h"

namespace saltus {

struct Predictions {
  std::size_t rows = 0;
  std::size_t targets = 0;
  std::size_t classes = 0;
  std::vector<double> values{};         ///< [rows, targets]: a number, or a position in `labels`.
  std::vector<double> probabilities{};  ///< [rows, classes]; for multi-label, one for each target.
  std::vector<std::vector<std::string>> labels{};  ///< Of each target.
  std::vector<std::string> warnings{};
  std::vector<double> intervals{};  ///< [rows, targets, 2]: lower and upper, if a level was given.

  double value(std::size_t row, std::size_t target = 0) const {
    return values.at(row * targets + target);
  }
  const std::string& label(std::size_t row, std::size_t target = 0) const {
    return labels.at(target).at(static_cast<std::size_t>(value(row, target)));
  }
};

using Pair = std::array<double, 2>;

/// One class against the rest. Empty where there is no AUC.
struct Curves {
  std::vector<std::size_t> hits{}, false_alarms{};  ///< At the thresholds 0, 0.01, … 1.
  std::vector<Pair> roc{};
  std::vector<Pair> calibration{};  ///< The mean probability, and the actual share, in each tenth.
};

struct ClassScores {
  std::string label{};  ///< For multi-label, the target's name.
  std::size_t rows = 0;
  std::size_t predicted = 0;
  std::size_t correct = 0;
  Curves curves{};

  std::optional<double> precision() const { return share_of(predicted); }
  std::optional<double> recall() const { return share_of(rows); }

 private:
  std::optional<double> share_of(std::size_t whole) const {
    if (whole == 0) return std::nullopt;
    return static_cast<double>(correct) / static_cast<double>(whole);
  }
};

/// What a binary model's mistakes cost, summed over the rows.
struct Costs {
  double now = 0;  ///< At the model's threshold.
  double least = 0;
  double threshold = 0;  ///< That gives the least.
};

/// A score is absent if it does not fit the task, or is undefined on these rows.
struct Scores {
  std::size_t rows = 0;
  std::optional<double> accuracy{}, log_loss{}, auc{}, rmse{}, mae{}, r2{};
  /// The model's own loss, weighted as in training, if it has weights or a loss of its own
  /// choosing. For Poisson, gamma and Tweedie it is the mean deviance. `skill` is then by this
  /// loss.
  std::optional<double> loss{};
  std::optional<double> best_threshold{}, best_f1{};  ///< The binary threshold that maximises F1.
  /// The share of a constant guess's log loss, or squared error, that the model removes.
  std::optional<double> skill{};
  std::vector<Pair> pairs{};  ///< Some of a regression's actual and predicted values.
  std::vector<ClassScores> classes{};
  std::vector<std::vector<std::size_t>> confusion{};  ///< [actual][predicted], up to 100 classes.
  std::vector<std::string> warnings{};

  /// Of the best constant guess for these rows.
  std::optional<double> constant_accuracy{}, constant_log_loss{}, constant_rmse{};
  /// Of a lone number, or of a binary model's positive class and its probability.
  std::optional<double> mean_actual{}, mean_predicted{};
  std::optional<Costs> costs{};
  std::vector<Scores> groups{};  ///< For each value of the column `by`.
  std::string group{};           ///< That value; empty for a blank.
};

/// Calls `visit(name, optional value)` for each of the main scores.
template <class S, class Visit>
void visit_scores(S& scores, Visit&& visit) {
  visit("accuracy", scores.accuracy);
  visit("log_loss", scores.log_loss);
  visit("auc", scores.auc);
  visit("rmse", scores.rmse);
  visit("mae", scores.mae);
  visit("r2", scores.r2);
  visit("loss", scores.loss);
}

struct Finding {
  std::string kind{};  ///< Such as "dead_units".
  std::string message{};
  Message remedy{};
  bool serious = false;
};

/// A trial whose networks are in the model.
struct Winner {
  std::size_t trial = 0;   ///< Trial 0 has the standard recipe's settings.
  TrainOptions options{};  ///< Only those that a search draws.
  std::optional<double> loss{};
};

/// What the best recipe tried and chose. Its losses are on the held-out rows then, and absent if
/// time ran out before any trial had all its folds.
struct Search {
  std::size_t trials = 0;
  std::size_t networks = 0;  ///< Trained, over all the trials.
  std::optional<double> standard_loss{};
  std::optional<double> loss{};   ///< Of the winners together.
  std::vector<Winner> winners{};  ///< In the order of the model's networks.
};

/// What happened in training.
struct Summary {
  bool task_guessed = false;
  std::size_t rows = 0;  ///< With a target.
  std::size_t rows_without_target = 0;
  std::size_t copies = 0;  ///< Rows that repeat an earlier one, if chance does not explain them.
  std::vector<ColumnReport> ignored{};
  Names derived{};  ///< Inputs that were made of columns, such as "price / area".
  int epochs = 0;
  int best_epoch = 0;
  Ending ending = Ending::epochs;
  bool validated = false;  ///< If not, the scores are on the training rows.
  Scores scores{};
  Scores baseline{};  ///< Of a constant guess, on the same rows.
  std::vector<Finding> findings{};
  std::vector<EpochReport> history{};
  Messages warnings{};
  double seconds = 0;
  /// The held-out rows, by position in the table, and each one's prediction by the networks that
  /// did not train on it.
  std::vector<std::uint32_t> held_out_rows{};
  Predictions held_out{};
};

}  // namespace saltus
