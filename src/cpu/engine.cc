#include "engine.h"

#include <mutex>

#include "base/clock.h"
#include "cpu/learner.h"

namespace saltus {
namespace {

void run_job(EpochJob& job, Workers& workers) {
  job.result = job.learner->train(job.examples, job.epoch, workers);
  if (!job.validation.empty())
    job.validation_loss = job.learner->loss(job.examples, job.validation, workers);
}

// Some processors have the bf16 instruction but run it no faster than float32, so it is timed. It
// is twice as fast where it helps, so the best of a few tries gives the same answer each time.
bool is_bf16_faster() {
  const cpu::Kernels<float>& kernel = cpu::kernels<float>();
  const auto best_rate = [](double (*saturate)(std::size_t)) {
    double best = 0;
    for (int attempt = 0; attempt < 10; ++attempt) {
      const Stopwatch clock;
      const double operations = saturate(4000);
      best = std::max(best, operations / clock.seconds());
    }
    return best;
  };
  return kernel.saturate_bf16 != nullptr &&
         best_rate(kernel.saturate_bf16) > 1.4 * best_rate(kernel.saturate);
}

class CpuEngine final : public Engine {
 public:
  std::unique_ptr<Learner<float>> learner(const Shape& shape, const Objective& objective,
                                          const OptimizerSettings& settings,
                                          const LearnerState<float>& start) const override {
    return make_learner(shape, objective, settings, start);
  }

  std::unique_ptr<Predictor<float>> predictor(const Shape& shape,
                                              std::span<const float> parameters) const override {
    return make_predictor(shape, parameters);
  }

  // A single network gets all the threads. Several networks divide them equally.
  void train_epochs(std::span<EpochJob> jobs, Workers& workers) const override {
    if (jobs.size() == 1) return run_job(jobs[0], workers);
    // If the jobs do not divide evenly, the last few would leave most threads idle. Those jobs run
    // in two halves, one before all the other jobs and one after, which evens out the load.
    const std::size_t over = jobs.size() % workers.threads();
    const bool halves = jobs.size() > over && 2 * over <= workers.threads();
    std::vector<std::once_flag> begun(halves ? over : 0);
    workers.for_each(jobs.size() + begun.size(), [&](std::size_t i, std::size_t /*part*/) {
      const std::size_t own = i % jobs.size();
      EpochJob& job = jobs[own];
      auto& learner = static_cast<cpu::CpuLearner<float>&>(*job.learner);
      Workers alone(1);
      if (own < begun.size())
        std::call_once(begun[own], [&] { learner.train_half(job.examples, job.epoch, alone); });
      if (i >= begun.size())
        run_job(job, workers.threads() < 2 * jobs.size()
                         ? alone
                         : learner.team(workers.threads() / jobs.size()));
    });
  }

  std::size_t jobs_at_once() const override { return 1; }
  std::size_t rows_at_once() const override { return 288; }

  Precision precision_for(Precision wanted) const override {
    if (wanted != Precision::automatic) return wanted;
    static const bool kIsFaster = is_bf16_faster();
    return kIsFaster ? Precision::bf16 : Precision::f32;
  }
};

}  // namespace

const Engine& cpu_engine() {
  static const CpuEngine kEngine;
  return kEngine;
}

}  // namespace saltus
