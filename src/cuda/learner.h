// A network in training, with its rows, weights and moments on the GPU.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cuda/launch.h"

namespace saltus::cuda {

struct DeviceExamples;

class CudaLearner final : public Learner<float> {
 public:
  CudaLearner(const Shape& shape, const Objective& objective, OptimizerSettings settings);

  static void train_epochs(std::span<EpochJob> jobs, Workers& workers);

  EpochResult train(const Examples<float>& examples, const Epoch& epoch, Workers& workers) override;
  double loss(const Examples<float>& examples, RowSpan rows, Workers& workers) override;
  double gradient(const Examples<float>& examples, RowSpan rows, std::span<float> gradient,
                  Workers& workers) override;

  std::vector<float> parameters() const override { return layout_.unpack(parameters_.download()); }
  LearnerState<float> state() const override;
  void restore(const LearnerState<float>& state) override;

 private:
  static CudaLearner& of(const EpochJob& job) { return static_cast<CudaLearner&>(*job.learner); }
  static void train_all(std::span<EpochJob> jobs, Workers& workers);

  Net net_on(const Workspace& workspace, const Examples<float>& examples);
  Pass training_pass(const EpochJob& job, std::size_t first, std::size_t end);
  Pass validation_pass(const Examples<float>& examples, RowSpan rows);
  std::vector<double> gradient_sizes() const;

  Layout layout_;
  Objective objective_;
  OptimizerSettings settings_;
  Array<float> parameters_{layout_.size}, first_moments_{layout_.size},
      second_moments_{layout_.size}, gradient_{layout_.size}, norm_{kNormParts + 1};
  Array<double> tallies_{layout_.tallied};
  Workspace workspace_;
  std::shared_ptr<const DeviceExamples> examples_;
  Array<std::byte> staging_;
  std::uint64_t steps_ = 0;
};

}  // namespace saltus::cuda
