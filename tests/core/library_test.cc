#ifdef __linux__
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <clocale>
#include <locale>
#include <set>
#include <thread>

#include "base/cores.h"
#include "base/workers.h"
#include "model/container.h"
#include "support.h"
#include "train/folds.h"
#include "trial.h"

namespace saltus {
namespace {

using testing::HasSubstr;

TrainOptions quick(const char* target) {
  return {.target = target, .recipe = Recipe::plain, .layers = {{48, 48}}, .epochs = 5};
}

TEST(Training, EachNonLinearActivationLearnsXorAndIdentityCannot) {
  const Table table{{number_column("a", {0, 0, 1, 1}), number_column("b", {0, 1, 0, 1}),
                     number_column("y", {0, 1, 1, 0})}};
  for (const Activation activation : hidden_activations()) {
    const Model model = train(table, {.target = "y",
                                      .recipe = Recipe::plain,
                                      .layers = {{16}},
                                      .activation = {{activation}},
                                      .learning_rate = 0.05,
                                      .epochs = 500,
                                      .validation = 0});
    EXPECT_EQ(model.evaluate(table).log_loss < 0.05, activation != Activation::identity)
        << name_of(activation);
  }
}

TEST(Training, KeepsTheBestEpochAndReportsItsScore) {
  const Table held_out = sample_table(100, 2);
  const Model model = train(without(sample_table(40), "amount"), {.target = "label",
                                                                  .recipe = Recipe::plain,
                                                                  .learning_rate = 0.02,
                                                                  .epochs = 60,
                                                                  .patience = 100,
                                                                  .validation_table = &held_out});
  const Summary& summary = model.summary();
  EXPECT_LT(summary.best_epoch, 60);
  EXPECT_EQ(model.evaluate(held_out).log_loss, summary.scores.log_loss);
  for (const EpochReport& epoch : summary.history)
    EXPECT_GE(epoch.validation_loss, *summary.scores.log_loss - 1e-5);
}

TEST(Training, ScalingComesFromTheTrainingRowsAlone) {
  Table table = without(sample_table(100), "label");
  TrainOptions options = quick("amount");
  options.split = Split::ordered;
  options.epochs = 1;
  const auto before = train(table, options).weights()[0].weights;
  std::vector<double> shifted(100);
  for (std::size_t row = 0; row < 100; ++row)
    shifted[row] = table.columns[0].numbers[row] + (row < 90 ? 0 : 50);
  table.columns[0].numbers = shifted;
  EXPECT_EQ(train(table, options).weights()[0].weights, before);
}

TEST(Training, StopsWhenTheCallerSays) {
  TrainOptions options = quick("label");
  options.on_epoch = [](const EpochReport& report) { return report.epoch < 2; };
  EXPECT_EQ(train(sample_table(50), options).summary().epochs, 2);
  options.interrupted = [] { return true; };
  EXPECT_THROW(train(sample_table(50), options), Interrupted);
}

TEST(Training, PartialFitTakesDeclaredClassesAndNamesNewOnes) {
  const Table table = without(sample_table(300), "amount");
  Model model = partial_fit(table, quick("label"), {"high", "low", "none"});
  const double first = *model.evaluate(table).log_loss;
  for (int pass = 0; pass < 20; ++pass) model = partial_fit(model, table);
  EXPECT_LT(model.evaluate(table).log_loss, first / 2);
  EXPECT_EQ(partial_fit(Model::from_bytes(model.to_bytes()), table).to_bytes(),
            partial_fit(model, table).to_bytes());
  Table odd = table;
  odd.columns.back().categories[0] = "middling";
  EXPECT_THAT(error_of([&] { partial_fit(model, odd); }), HasSubstr("'middling'"));
}

TEST(Training, RefusesMalformedTablesInMemory) {
  Table table = sample_table(30);
  table.columns[0].numbers = std::vector<double>(30, INFINITY);
  EXPECT_THAT(error_of([&] { train(table, quick("label")); }),
              HasSubstr("column 'a' holds infinity"));
  table.columns[0].numbers = std::vector<double>(29);
  EXPECT_THAT(error_of([&] { train(table, quick("label")); }), HasSubstr("column 'a' has 29 rows"));
}

TEST(Folds, KeepClassesOnBothSidesAndGroupsOnOne) {
  Splitting sorted{Split::stratified, all_rows(100), std::vector<std::uint32_t>(100)};
  for (std::uint32_t row = 0; row < 100; ++row) sorted.keys[row] = row < 2 ? 0 : 1 + row / 10;
  const auto keys_of = [&](const RowList& rows) {
    const auto keys = take_rows(sorted.keys, 1, rows);
    return std::set(keys.begin(), keys.end());
  };
  const Fold held = hold_out(sorted, 0.1);
  EXPECT_EQ(keys_of(held.training), keys_of(held.validation));
  sorted.split = Split::grouped;
  std::size_t validated = 0;
  for (const Fold& fold : make_folds(sorted, 3)) {
    EXPECT_EQ(keys_of(fold.training).size() + keys_of(fold.validation).size(), 11);
    validated += fold.validation.size();
  }
  EXPECT_EQ(validated, 100);
  sorted.split = Split::ordered;
  for (const Fold& fold : make_folds(sorted, 3))
    EXPECT_EQ(fold.training.back() + 1, fold.validation.front());
  EXPECT_EQ(hold_out(sorted, 0.1).validation.front(), 90);
}

TEST(ModelFile, ReloadsBitForBitAtAnyScale) {
  Table table = without(sample_table(80), "label");
  for (const std::size_t c : {0, 1}) {
    std::vector<double> scaled(80);
    for (std::size_t row = 0; row < 80; ++row)
      scaled[row] = table.columns[c].numbers[row] * (c == 0 ? 1e-9 : 1e9);
    table.columns[c].numbers = scaled;
  }
  TrainOptions options = quick("amount");
  options.activation = {Activation::leaky_relu, Activation::prelu};
  options.leaky_slope = 0.037;
  const Model model = train(table, options);
  const Scratch scratch;
  model.save(scratch.path("m"));
  EXPECT_EQ(Model::load(scratch.path("m")).predict(table).values, model.predict(table).values);
  EXPECT_EQ(Model::load(scratch.path("m")).to_bytes(), model.to_bytes());
}

TEST(ModelFile, EverySingleByteChangeAndEveryCutIsRefused) {
  const std::string bytes =
      train(sample_table(30),
            {.target = "label", .recipe = Recipe::plain, .layers = {{2}}, .epochs = 1})
          .to_bytes();
  Random random(3);
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    ASSERT_THROW(Model::from_bytes(bytes.substr(0, at)), Error) << at;
    for (const unsigned change : {1U, 0x20U, 1 + random.below(255)}) {
      std::string changed = bytes;
      changed[at] = static_cast<char>(changed[at] ^ change);
      ASSERT_THROW(Model::from_bytes(changed), Error) << at;
    }
  }
  EXPECT_THROW(Model::from_bytes(bytes + ' '), Error);
}

TEST(ModelFile, ALaterVersionOrAForgedShapeGetsItsOwnError) {
  const std::string bytes = train(sample_table(30), quick("label")).to_bytes();
  const auto error_with = [&](const std::string& from, const std::string& to) {
    std::string changed = bytes;
    seal(changed.replace(changed.find(from), from.size(), to));
    return error_of([&] { Model::from_bytes(changed); });
  };
  EXPECT_THAT(error_with(R"("version":"3")", R"("version":"4")"), HasSubstr("Upgrade"));
  EXPECT_THAT(error_with(R"(\"inputs\":6)", R"(\"inputs\":7)"), HasSubstr("do not fit"));
}

TEST(Host, AGermanLocaleChangesNoByte) {
  const Scratch scratch;
  const std::string csv = scratch.file(
      "t.csv", "x,day,y\n1.5,3 Oct 2024,1234.5\n2.25,9 May 2024,0.5\n7,1 Dec 2024,3.25\n");
  const auto run = [&] {
    const std::string bytes = train(read_table(csv), quick("y")).to_bytes();
    Model::from_bytes(bytes).predict_file(csv, scratch.path("out.csv"));
    return bytes + read_file(scratch.path("out.csv"), 1000);
  };
  const std::string plain = run();
  const std::locale host = std::locale::global(std::locale("de_DE.UTF-8"));  // ./dev provides it
  EXPECT_EQ(run(), plain);
  EXPECT_STREQ(std::localeconv()->decimal_point, ",");
  std::locale::global(host);
}

#ifdef __linux__
TEST(Host, AForkedChildCanTrainAndPredict) {
  const Table table = sample_table(3000);
  const Model model = train(table, quick("label"));
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(train(table, quick("label")).predict(table).probabilities ==
                  model.predict(table).probabilities
              ? 0
              : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Host, AffinityAndQuotasLimitTheThreads) {
  std::thread([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(thread_count(0) + thread_count(8), 2);
  }).join();
  const Scratch root;
  for (const char* folder : {"proc/self", "sys/fs/cgroup/pod/job", "sys/fs/cgroup/cpu,cpuacct"}) {
    std::filesystem::create_directories(root.path(folder));
  }
  root.file("proc/self/cgroup", "0::/pod/job\n");
  root.file("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
  EXPECT_EQ(core_quota(root.path("")), std::nullopt);
  root.file("sys/fs/cgroup/pod/cpu.max", "350000 100000\n");
  EXPECT_EQ(core_quota(root.path("")), 3);
  root.file("proc/self/cgroup", "4:cpuacct,cpu:/docker/abc\n");
  root.file("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  root.file("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(core_quota(root.path("")), 1);
}

#endif

TEST(Threads, EightShareOneModel) {
  const Table table = sample_table(3000);
  const Model model = train(table, quick("label"));
  const std::vector<double> serial = model.predict(table, {.threads = 1}).probabilities;
  std::vector<std::jthread> threads(8);
  for (auto& thread : threads)
    thread = std::jthread([&] { EXPECT_EQ(model.predict(table).probabilities, serial); });
}

TEST(Threads, ShareASearch) {
  TrainOptions options{.target = "label",
                       .recipe = Recipe::best,
                       .layers = {{4}},
                       .members = 2,
                       .epochs = 1,
                       .trials = 4};
  options.on_epoch = [](const EpochReport& report) { return report.epoch <= report.epochs; };
  const std::string shared = train(sample_table(60), options).to_bytes();
  options.threads = 1;
  EXPECT_TRUE(train(sample_table(60), options).to_bytes() == shared);
  options.interrupted = [] { return true; };
  EXPECT_THROW(train(sample_table(60), options), Interrupted);
}

}  // namespace
}  // namespace saltus
