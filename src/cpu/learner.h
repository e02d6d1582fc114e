// One network in training on the CPU: an epoch, as stretches of steps that threads share.
#pragma once

#include <optional>
#include <vector>

#include "cpu/sharder.h"
#include "cpu/slicer.h"
#include "cpu/thread_choice.h"
#include "engine.h"

namespace saltus::cpu {

template <class T>
class CpuLearner final : public Learner<T> {
 public:
  CpuLearner(const Shape& shape, const Objective& objective, const Descent& descent,
             const LearnerState<T>& start);

  /// Does the first half of an epoch. The next call to `train`, on any thread, does the rest.
  void train_half(const Examples<T>& examples, const Epoch& epoch, Workers& workers);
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
    Move move;
  };

  Batch<T> batch_of(const Examples<T>& examples, RowSpan order, std::size_t rows) const;
  bool has_diverged() const;
  void advance(const Examples<T>& examples, const Epoch& epoch, std::size_t rows, Workers& workers);
  void plan(const Examples<T>& examples, const Epoch& epoch, std::size_t rows);
  const T* noise_table(Random random);
  void take_steps(std::size_t rows, bool measures, Workers& workers);
  template <class Work>
  void relay_steps(std::size_t parts, std::size_t rounds, Workers& workers, const Work& work);
  void take_sharded(std::size_t parts, bool gathers, Workers& workers);
  void take_sliced(Slicer<T>& slicer, std::size_t parts, Workers& workers);
  double run_once(const Batch<T>& batch, Goal goal, Workers& workers);

  Layout<T> layout_;
  Objective objective_;
  Descent descent_;
  Weights<T> weights_;
  Sharder<T> sharder_;
  std::optional<Slicer<T>> slicer_;  // for steps, if it suits
  std::uint64_t steps_ = 0;
  std::vector<Step> stretch_;
  ThreadChoice choice_;

  // Of this epoch.
  std::size_t done_ = 0;  // rows
  Losses losses_;
  std::vector<T> noise_;
  std::vector<double> measured_;
};

}  // namespace saltus::cpu
