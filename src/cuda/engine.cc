#include "engine.h"

#include "base/fail.h"
#include "cuda/learner.h"

namespace saltus {
namespace {

using namespace cuda;

constexpr std::size_t kRowsAtOnce = 16384;

// Always the fused kernel: with cuBLAS, a row's outputs would depend on the size of its batch.
class CudaPredictor final : public Predictor<float> {
 public:
  CudaPredictor(const Shape& shape, std::span<const float> parameters)
      : layout_(shape), parameters_(layout_.pack(parameters)) {}

  std::unique_ptr<Scratch> scratch(std::size_t rows) const override {
    return std::make_unique<CudaScratch>(*this, std::clamp<std::size_t>(rows, 1, kRowsAtOnce));
  }

  void forward(const Inputs<float>& inputs, std::size_t first, std::size_t count, std::size_t layer,
               float* out, Scratch& scratch) const override {
    auto& own = static_cast<CudaScratch&>(scratch);
    const std::size_t width = layout_.shape.inputs;
    const Stage& last = own.workspace.stage(layer + 1);
    const std::size_t row_bytes = last.width * sizeof(float);
    for (std::size_t done = 0; done < count; done += own.rows) {
      const std::size_t rows = std::min(own.rows, count - done);
      own.inputs.upload({inputs.values + (first + done) * width, rows * width});
      own.run(static_cast<int>(rows), layer + 1);
      check(cudaMemcpy2D(out + done * last.width, row_bytes, last.values,
                         last.stride * sizeof(float), row_bytes, rows, cudaMemcpyDeviceToHost));
    }
  }

 private:
  struct CudaScratch final : Scratch {
    CudaScratch(const CudaPredictor& owner, std::size_t most_rows)
        : rows(most_rows),
          workspace(owner.layout_, owner.parameters_.data(), static_cast<int>(rows), nullptr),
          inputs(rows * owner.layout_.shape.inputs) {}

    void run(int count, std::size_t layers) {
      Job plan{workspace.net(), step.data(), 1};
      plan.net.layers = static_cast<int>(layers);
      plan.net.examples.inputs.values = inputs.data();
      form_team(plan, round_up(count, kTile), multiprocessor_count());
      step.upload(std::array{Step{.count = count}});
      job.upload({&plan, 1});
      launch_fused(job.data(), 1, plan.blocks);
    }

    std::size_t rows;
    Workspace workspace;
    Array<float> inputs;
    Array<Step> step{1};
    Array<Job> job{1};
  };

  Layout layout_;
  Array<float> parameters_;
};

class CudaEngine final : public Engine {
 public:
  std::unique_ptr<Learner<float>> learner(const Shape& shape, const Objective& objective,
                                          const OptimizerSettings& settings,
                                          const LearnerState<float>& start) const override {
    if (!settings.bounds.lows.empty())
      misuse("{} needs {}.", option("monotone"), option("device", "cpu"));
    auto learner = std::make_unique<CudaLearner>(shape, objective, settings);
    learner->restore(start);
    return learner;
  }

  std::unique_ptr<Predictor<float>> predictor(const Shape& shape,
                                              std::span<const float> parameters) const override {
    return std::make_unique<CudaPredictor>(shape, parameters);
  }

  void train_epochs(std::span<EpochJob> jobs, Workers& workers) const override {
    CudaLearner::train_epochs(jobs, workers);
  }

  std::size_t jobs_at_once() const override { return multiprocessors_; }
  std::size_t rows_at_once() const override { return kRowsAtOnce; }

  Precision precision_for(Precision wanted) const override {
    if (wanted == Precision::bf16)
      misuse("{} needs {}.", option("precision", "bf16"), option("device", "cpu"));
    return Precision::f32;
  }

 private:
  std::size_t multiprocessors_ = multiprocessor_count();
};

}  // namespace

const Engine& cuda_engine() {
  static const CudaEngine kEngine;
  return kEngine;
}

}  // namespace saltus
