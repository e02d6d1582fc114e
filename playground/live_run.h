// One network that trains a round at a time, and can be looked at in between.
#pragma once

#include "base/json.h"
#include "plans/problem.h"
#include "train/trainer.h"

namespace saltus::playground {

class LiveRun {
 public:
  /// It has the split, the weights and the shuffles that `train` would have with these options.
  LiveRun(const Table& table, TrainOptions options);

  int epochs() const { return trainer_.progress().epochs; }
  bool has_ended() const { return trainer_.has_ended(); }
  /// Trains for part of an epoch, or for all of a short one.
  void step() { runner_.step(trainer_); }

  /// With the weights as they are now. Throws if training has diverged.
  Model current() const;
  /// What `train` would give after so many epochs, which has the best epoch's weights.
  Model finished();
  /// The curves, and the scores, layers and findings of `current`.
  Json progress(const Model& current);

 private:
  TrainOptions options_;
  Runner runner_{options_};
  Problem problem_;
  Fit fit_;
  Trainer trainer_{fit_, std::nullopt, true, runner_.workers()};
};

}  // namespace saltus::playground
