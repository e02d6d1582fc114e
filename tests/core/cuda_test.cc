// What only the GPU has: teams of blocks, networks side by side, cuBLAS, and memory of its own.
#include "trial.h"

namespace saltus {
namespace {

using A = Activation;

class Cuda : public testing::Test {
 protected:
  void SetUp() override { use_device(Device::cuda); }
  void TearDown() override { use_device(Device::cpu); }

  Workers workers{2};
};

const Shape kEmbedded{
    30, {{128, A::mish, true}, {100, A::relu}, {3, A::softmax}}, true, 0, Embedding{9, 6, {5, 3}}};
const Shape kDeep{54, {{256, A::tanh}, {256, A::gelu}, {256, A::silu}, {70, A::softmax}}};
const Shape kWide{1500, {{1400, A::tanh, true}, {3, A::softmax}}, true, 0, Embedding{9, 6, {5}}};
const Shape kTall{5, std::vector<Layer>(20, {40, A::tanh})};

template <class T>
double relative_error(const std::vector<float>& got, const std::vector<T>& wanted) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    error += std::pow(got[i] - static_cast<double>(wanted[i]), 2);
    size += std::pow(wanted[i], 2);
  }
  return std::sqrt(error / size);
}

std::function<StepRates(std::uint64_t)> steady(StepRates rates) {
  return [rates](std::uint64_t) { return rates; };
}

TEST_F(Cuda, GradientsAreAsAccurateAsTheCpusOnLargeShapes) {
  for (const auto& [shape, rows] : std::vector<std::pair<Shape, std::size_t>>{{kEmbedded, 200},
                                                                              {kEmbedded, 5000},
                                                                              {kDeep, 256},
                                                                              {kDeep, 3000},
                                                                              {kWide, 70},
                                                                              {kTall, 33}}) {
    const Objective objective{shape.layers.size() < 20 ? Loss::cross_entropy : Loss::squared};
    const std::vector<double> wanted = Trial<double>(shape, objective, rows).gradient();
    const Trial<float> trial(shape, objective, rows);
    use_device(Device::cpu);
    const double cpu_error = relative_error(trial.gradient(), wanted);
    use_device(Device::cuda);
    const double error = relative_error(trial.gradient(), wanted);
    EXPECT_LT(error, 3 * cpu_error + 2e-7) << shape.inputs << " inputs, " << rows << " rows";
  }
}

TEST_F(Cuda, AnEpochGoesAsOnTheCpu) {
  for (const Shape& shape : {kEmbedded, kDeep, kWide}) {
    for (const double clip : {0.0, 0.1}) {
      SCOPED_TRACE(testing::Message() << shape.inputs << " inputs, clip " << clip);
      const Trial<float> trial(shape, {Loss::cross_entropy}, 300);
      const OptimizerSettings settings{
          .optimizer = Optimizer::sgd, .clip = clip, .batch_size = 130};
      const Epoch epoch{
          .order = trial.rows, .rates = steady({0.05, 0.01}), .records_gradients = true};
      const auto cpu = make_learner<float>(shape, trial.objective, settings, {trial.parameters});
      const auto gpu = trial.learner(settings);
      const EpochResult wanted = cpu->train(trial.examples(), epoch, workers);
      const EpochResult result = gpu->train(trial.examples(), epoch, workers);
      EXPECT_NEAR(result.loss, wanted.loss, 1e-4);
      EXPECT_THAT(result.gradients,
                  testing::Pointwise(testing::DoubleNear(1e-6), wanted.gradients));
      EXPECT_LT(relative_error(gpu->state().first_moments, cpu->state().first_moments), 1e-3);
      EXPECT_LT(relative_error(gpu->parameters(), cpu->parameters()), 1e-5);
      EXPECT_EQ(gpu->state().steps, 3);
    }
  }
}

TEST_F(Cuda, ASeedRepeatsWhateverTrainsBesideIt) {
  const Shape small{4, {{9, A::relu}, {2, A::softmax}}};
  std::vector<Trial<float>> trials;
  for (const Shape& shape : {kEmbedded, kDeep, small})
    trials.emplace_back(shape, Objective{Loss::cross_entropy}, 600);
  const auto train_epochs = [&](std::size_t first, std::size_t count) {
    std::vector<std::unique_ptr<Learner<float>>> learners;
    std::vector<EpochJob> jobs;
    for (std::size_t n = first; n < first + count; ++n) {
      const Trial<float>& trial = trials[n < 6 ? n % 3 : 2];
      learners.push_back(trial.learner({.clip = n % 2 * 0.5, .batch_size = 256}));
      jobs.push_back({learners.back().get(),
                      trial.examples(),
                      {trial.rows, steady({0.01, 0.01, 0.2}), Random(n)},
                      trial.rows});
    }
    trial_engine->train_epochs(jobs, workers);
    std::vector<std::pair<std::vector<float>, double>> results;
    results.reserve(count);
    for (const EpochJob& job : jobs)
      results.emplace_back(job.learner->parameters(), job.validation_loss);
    return results;
  };
  const auto crowd = train_epochs(0, trial_engine->jobs_at_once() + 3);
  const auto few = train_epochs(0, 6);
  for (std::size_t n = 0; n < 6; ++n) {
    EXPECT_TRUE(train_epochs(n, 1)[0] == crowd[n] && few[n] == crowd[n]) << n;
    EXPECT_TRUE(crowd[n].first != trials[n % 3].parameters) << n;
  }
  EXPECT_EQ(train_epochs(crowd.size() - 1, 1)[0], crowd.back());
}

TEST_F(Cuda, ALongEpochCanBeStoppedAndDivergenceShows) {
  const Trial<float> trial({3, {{8, A::identity}, {1, A::identity}}}, {}, 10'000);
  const OptimizerSettings settings{.optimizer = Optimizer::sgd, .batch_size = 2};
  const auto learner = trial.learner(settings);
  const Epoch stopped{
      .order = trial.rows, .rates = steady({1e-4}), .should_stop = [] { return true; }};
  EXPECT_FALSE(learner->train(trial.examples(), stopped, workers).complete);
  EXPECT_LT(learner->state().steps, 5000);
  const RowSpan one_batch = RowSpan(trial.rows).first(2);
  EXPECT_FALSE(
      std::isfinite(learner->train(trial.examples(), {one_batch, steady({1e39})}, workers).loss));
}

TEST_F(Cuda, RunningOutOfMemoryIsAnErrorThatLeavesItUsable) {
  const Shape shape{1, {{1'000'000, A::tanh}, {1, A::identity}}};
  EXPECT_THAT([&] { trial_engine->learner(shape, {}, {.batch_size = 1'000'000}, {}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("the GPU is out of memory")));
  EXPECT_NE(Trial<float>({2, {{1, A::identity}}}, {}, 3).gradient()[0], 0);
}

}  // namespace
}  // namespace saltus
