// Scores predictions against the truth, a piece at a time.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "base/random.h"
#include "model/loss.h"

namespace saltus {

class Scorer {
 public:
  explicit Scorer(const ModelData& model);

  /// Rows with no target are left out, and counted in a warning. If the model has a loss of its
  /// own, `known` needs all but its inputs, and otherwise only its labels.
  void add(const Predictions& predictions, const Dataset& known);
  /// `costs` is as in PredictOptions.
  Scores finish(std::span<const double> costs = {});

 private:
  /// The probabilities given to one class, on its own rows and on the others.
  struct Ranking {
    void add(double probability, bool is_own) {
      const std::array sides{&others, &own};  // chosen with no branch
      sides[static_cast<std::size_t>(is_own)]->push_back(static_cast<float>(probability));
    }

    std::vector<float> own;
    std::vector<float> others;
  };
  struct Errors {
    double rows = 0;
    double squared = 0;
    double absolute = 0;
    double predicted = 0;  // the sum of the predictions, or of the positive class's probabilities
    double mean = 0;       // of the truth
    double spread = 0;     // the truth's summed squared deviation
  };

  void add_number(std::size_t target, double predicted, double actual);
  void add_class(const double* probabilities, std::size_t predicted, double actual);
  void add_flag(std::size_t target, double probability, double predicted, double actual);
  void add_own_loss(const Predictions& predictions, const Dataset& all);
  double cell_count() const;
  void finish_own_loss();
  void finish_numbers();
  void finish_classes();

  const ModelData& model_;
  const Target& target_ = model_.target;
  double own_loss_ = 0, constant_loss_ = 0, weight_ = 0;
  Scores scores_;
  std::size_t unlabelled_ = 0;
  std::size_t unknown_labels_ = 0;
  std::size_t correct_ = 0;
  LogLoss log_loss_;
  Random random_{0};
  std::vector<Errors> errors_;
  std::vector<Ranking> rankings_;
};

}  // namespace saltus
