// One network in training: its epochs, its best weights so far, and when it should stop.
#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <optional>

#include "train/problem.h"

namespace saltus {

/// With the learner's state, this is all that a checkpoint needs.
struct Standing {
  int epochs = 0;
  double loss = 0;  // these two are the last epoch's
  std::optional<double> validation_loss{};
  int best_epoch = 0;  // whose weights are kept, if it has a loss
  std::optional<double> best_loss{};
  std::optional<double> lowest_loss{};  // these three are the plateau schedule's
  int flat_epochs = 0;
  double rate_scale = 1;
};

struct MemberState {
  Standing standing;
  LearnerState<float> learner;
  std::vector<float> best;
};

class Member {
 public:
  /// The settings, data and fold must outlive it.
  Member(const Shape& shape, const TrainOptions& settings, const Dataset& data, const Fold& fold,
         Random random);

  /// Trains and validates. False if `should_stop` cut the epoch short. Throws if it diverges.
  bool train_epoch(Workers& workers, const std::function<bool()>& should_stop);
  std::optional<Ending> ending() const;
  /// At the start of the last epoch.
  double learning_rate() const;

  const Standing& standing() const { return state_.standing; }
  const Fold& fold() const { return fold_; }
  /// With the best weights, or the latest if none were kept.
  Network network() const;
  MemberState state() const;
  void restore(const MemberState& state);

 private:
  void keep_if_best(Workers& workers);
  void follow_plateau();
  [[noreturn]] void fail_on_divergence() const;

  Shape shape_;
  const TrainOptions& settings_;
  const Dataset& data_;
  const Fold& fold_;
  Random random_;
  std::unique_ptr<Learner<float>> learner_;
  MemberState state_;  // but for the learner's part
  RowList order_;
};

}  // namespace saltus
