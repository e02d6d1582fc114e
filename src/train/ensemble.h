// One network, or several that differ by fold or seed, trained in step. They are judged by their
// mean loss and keep the same epoch: each one's own best would follow the noise of its few rows.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "saltus/error.h"
#include "train/problem.h"

namespace saltus {

/// With the members' states, this is all that a checkpoint needs.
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

struct EnsembleState {
  Standing standing{};
  std::vector<LearnerState<float>> learners{};
  std::vector<std::vector<float>> best{};
};

class Diverged : public Error {
 public:
  using Error::Error;
};

/// How many ensembles of so many members to train side by side.
inline std::size_t ensembles_at_once(Device device, std::size_t members) {
  return std::max<std::size_t>(engine_of(device).lessons_at_once() / members, 1);
}

class Ensemble {
 public:
  /// A member for each fold. The settings, data and folds must outlive it. With rivals, other
  /// ensembles train beside it, each on one thread.
  Ensemble(const Shape& shape, const TrainOptions& settings, const Dataset& data,
           std::span<const Fold> folds, Random random, Workers& workers, bool has_rivals = false);

  /// Trains and validates each for one epoch, side by side. They must be on one device.
  static void train_epoch(std::span<Ensemble* const> ensembles, Workers& workers,
                          const std::function<bool()>& should_stop);

  /// False if `should_stop` cut the last epoch short.
  bool is_whole() const;
  bool has_diverged() const { return has_diverged_; }
  /// Throws Diverged if it has.
  void check_finite() const;
  std::optional<Ending> ending() const;
  /// The last epoch, but for its time.
  EpochReport report() const;

  const Standing& standing() const { return standing_; }
  /// With the best weights, or the latest if none were kept.
  std::vector<Network> networks() const;
  EnsembleState state() const;
  void restore(const EnsembleState& state);

 private:
  struct Member {
    const Fold* fold = nullptr;
    Random random{0};
    std::unique_ptr<Learner<float>> learner{};
    std::vector<float> best{};
    EpochResult result{};
  };

  bool validates() const { return !members_[0].fold->validation.empty(); }
  bool competes() const;
  Lesson next_lesson(const Member& member, RowList& order) const;
  void conclude(std::span<const Lesson> lessons);
  void keep_if_best(double loss);
  void follow_plateau();

  Shape shape_;
  const TrainOptions& settings_;
  const Dataset& data_;
  std::vector<Member> members_;
  Standing standing_;
  bool has_diverged_ = false;
};

}  // namespace saltus
