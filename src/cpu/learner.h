// One network in training on the CPU: an epoch is queued a few steps at a time for threads to
// share.
#pragma once

#include <optional>
#include <vector>

#include "cpu/data_parallel.h"
#include "cpu/thread_choice.h"
#include "cpu/unit_parallel.h"
#include "engine.h"

namespace saltus::cpu {

template <class T>
class CpuLearner final : public Learner<T> {
 public:
  CpuLearner(const Shape& shape, const Objective& objective, const OptimizerSettings& settings,
             const LearnerState<T>& start);

  /// Does the first half of an epoch. The next call to `train`, on any thread, does the rest.
  void train_half(const Examples<T>& examples, const Epoch& epoch, Workers& workers);
  /// Threads of its own, for when there are more threads than networks.
  Workers& team(std::size_t threads) {
    if (!team_ || team_->threads() != threads) team_.emplace(threads);
    return *team_;
  }

  EpochResult train(const Examples<T>& examples, const Epoch& epoch, Workers& workers) override;
  double loss(const Examples<T>& examples, RowSpan rows, Workers& workers) override;
  double gradient(const Examples<T>& examples, RowSpan rows, std::span<T> gradient,
                  Workers& workers) override;

  std::vector<T> parameters() const override { return layout_.unpack(weights_.parameters()); }
  LearnerState<T> state() const override { return weights_.state(steps_); }
  void restore(const LearnerState<T>& state) override;

 private:
  struct Step {
    Batch<T> batch;
    OptimizerStep update;
  };

  Batch<T> batch_of(const Examples<T>& examples, RowSpan order, std::size_t rows) const;
  bool has_diverged() const;
  void advance(const Examples<T>& examples, const Epoch& epoch, std::size_t rows, Workers& workers);
  void plan(const Examples<T>& examples, const Epoch& epoch, std::size_t rows);
  const T* noise_table(Random random);
  void take_steps(std::size_t rows, bool records_gradients, Workers& workers);
  template <class Work>
  void run_phases(std::size_t parts, std::size_t phases, Workers& workers, const Work& work);
  void take_sharded(std::size_t parts, bool gathers, Workers& workers);
  void take_sliced(UnitParallel<T>& unit_parallel, std::size_t parts, Workers& workers);
  double run_once(const Batch<T>& batch, Goal goal, Workers& workers);

  Layout<T> layout_;
  Objective objective_;
  OptimizerSettings settings_;
  Weights<T> weights_;
  DataParallel<T> data_parallel_;
  std::optional<UnitParallel<T>> unit_parallel_;  // replaces data_parallel_ in training, if faster
  std::uint64_t steps_ = 0;
  std::vector<Step> queued_;
  ThreadChoice choice_;
  std::optional<Workers> team_;

  // Of this epoch.
  std::size_t done_ = 0;  // rows
  Losses losses_;
  std::vector<T> noise_;
  std::vector<double> gradient_sizes_;
};

}  // namespace saltus::cpu
