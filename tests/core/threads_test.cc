#include "base/step_barrier.h"
#include "support.h"
#include "trial.h"

namespace saltus {
namespace {

using A = Activation;

TEST(Threads, WorkersDoEachItemOnceAndReportTheFirstError) {
  Workers workers(4);
  std::vector<int> visits(7);
  for (int round = 0; round < 2000; ++round)
    workers.for_each(7, [&](std::size_t item, std::size_t) { ++visits[item]; });
  EXPECT_THAT(visits, testing::Each(2000));
  const auto failing = [](std::size_t item, std::size_t) {
    if (item >= 3) throw Error(std::to_string(item));
  };
  EXPECT_EQ(error_of([&] { workers.for_each(100, failing); }), "3");
}

TEST(Threads, ABarrierKeepsPhasesInOrderWithAnyNumberOfThreads) {
  constexpr std::size_t kParts = 4;
  constexpr std::size_t kRounds = 300;
  for (const std::size_t threads : {1, 3, 4}) {
    std::vector<std::vector<std::size_t>> visits(kRounds, std::vector<std::size_t>(kParts));
    StepBarrier barrier(kParts);
    Workers(threads).run(threads, [&](std::size_t own) {
      barrier.run(own, kRounds, [&](std::size_t round, std::size_t part) {
        visits[round][part] += round == 0 ? 1 : visits[round - 1][(part + 1) % kParts];
      });
    });
    EXPECT_THAT(visits, testing::Each(testing::Each(1)));
  }
}

std::vector<float> trained(const Trial<float>& trial, std::size_t batch, std::size_t threads) {
  Workers workers(threads);
  const auto learner = trial.learner({.clip = 0.5, .batch_size = batch});
  for (const std::uint64_t epoch : {1, 2}) {
    learner->train(trial.examples(),
                   {trial.rows,
                    [](std::uint64_t) {
                      return StepRates{0.01, 0.01, 0.2};
                    },
                    Random(epoch)},
                   workers);
  }
  return learner->parameters();
}

TEST(Threads, LeaveNoTraceInTheWeights) {
  const Trial<float> trial({30,
                            {hidden_layer(70, A::prelu), {40, A::tanh}, {3, A::softmax}},
                            true,
                            0,
                            Embedding{9, 6, {5}}},
                           {Loss::cross_entropy}, 1100);
  for (const std::size_t batch : {33, 128, 1024}) {
    const std::vector<float> serial = trained(trial, batch, 1);
    EXPECT_NE(serial, trial.parameters);
    for (const std::size_t threads : {2, 3, 8}) EXPECT_EQ(trained(trial, batch, threads), serial);
  }
}

TEST(Threads, MembersThatShareTheirBatchesGetTheSameWeights) {
  const Trial<float> trial({100, {{128, A::relu}, {64, A::tanh}, {1, A::sigmoid}}},
                           {Loss::cross_entropy}, 600);
  const auto trained_on = [&](std::size_t threads) {
    const OptimizerSettings settings{.batch_size = 256, .alone = false, .shards = 4};
    const std::array learners{trial.learner(settings), trial.learner(settings)};
    const Epoch epoch{trial.rows, [](std::uint64_t) { return StepRates{0.01, 0, 0.2}; }};
    std::array jobs{EpochJob{learners[0].get(), trial.examples(), epoch},
                    EpochJob{learners[1].get(), trial.examples(), epoch}};
    Workers workers(threads);
    cpu_engine().train_epochs(jobs, workers);
    return learners[1]->parameters();
  };
  for (const std::size_t threads : {2, 6, 8}) EXPECT_EQ(trained_on(threads), trained_on(1));
}

void expect_slices_to_match_one_shard(const Shape& shape, std::size_t batch, double dropout) {
  const Trial<float> trial(shape, {.loss = Loss::cross_entropy, .penalty = 0.1}, 2 * batch + 3);
  const auto after = [&](double clip, std::size_t threads) {
    Workers workers(threads);
    // Clipping needs the whole gradient first, and so rules slices out.
    const auto learner = trial.learner({.clip = clip, .batch_size = batch, .alone = clip == 0});
    const auto rates = [dropout](std::uint64_t) { return StepRates{0.01, 0.01, dropout}; };
    const double loss = learner->train(trial.examples(), {trial.rows, rates}, workers).loss;
    return std::pair(loss, learner->parameters());
  };
  const auto whole = after(1e9, 1);
  EXPECT_TRUE(whole.second != trial.parameters);
  for (const std::size_t threads : {1, 2, 5}) EXPECT_TRUE(after(0, threads) == whole) << threads;
}

TEST(Threads, LeaveNoTraceWhenTheySliceTheLayersOfASmallBatch) {
  for (const double dropout : {0.0, 0.2}) {
    expect_slices_to_match_one_shard(
        {150, {hidden_layer(130, A::prelu), {70, A::relu}, {3, A::softmax}}}, 7, dropout);
    expect_slices_to_match_one_shard(
        {40,
         {{256, A::relu}, {33, A::sigmoid}, {200, A::tanh}, {150, A::softmax}},
         false,
         0,
         Embedding{9, 6, {5}}},
        24, dropout);
    expect_slices_to_match_one_shard({9000, {{2, A::softmax}}}, 1, dropout);
  }
}

TEST(Threads, EpochsInHalvesEndAsWholeOnesDo) {
  const Trial<float> trial({6, {{9, A::tanh}, {3, A::softmax}}}, {Loss::cross_entropy}, 100);
  const auto rates = [](std::uint64_t) { return StepRates{0.01, 0, 0.2}; };
  const auto outcomes = [&](std::size_t threads) {
    std::vector<std::unique_ptr<Learner<float>>> learners;
    std::vector<EpochJob> jobs;
    for (const std::size_t batch : {7, 100, 9, 10, 11, 12}) {
      learners.push_back(trial.learner({.batch_size = batch}));
      jobs.push_back({learners.back().get(), trial.examples(), {trial.rows, rates}});
    }
    Workers workers(threads);
    for (int epoch = 0; epoch < 2; ++epoch) cpu_engine().train_epochs(jobs, workers);
    std::vector<std::pair<double, std::vector<float>>> results;
    results.reserve(jobs.size());
    for (const EpochJob& job : jobs)
      results.emplace_back(job.result.loss, job.learner->parameters());
    return results;
  };
  for (const std::size_t threads : {4, 5}) EXPECT_EQ(outcomes(threads), outcomes(1));
}

}  // namespace
}  // namespace saltus
