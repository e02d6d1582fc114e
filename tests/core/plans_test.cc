#include "cpu/data_parallel.h"
#include "support.h"
#include "train/design.h"
#include "train/recipes.h"
#include "train/trainer.h"

namespace saltus {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Errors, CarryTheirOptionsAsData) {
  try {
    train(sample_table(30), {.target = "amount", .huber_delta = 2});
    FAIL();
  } catch (const UsageError& error) {
    EXPECT_STREQ(error.what(), "--huber-delta needs --loss huber.");
    EXPECT_THAT(error.message().options(), ElementsAre("huber_delta", "loss"));
    EXPECT_EQ(error.message().spelled([](auto name) { return std::string(name); }),
              "huber_delta needs loss huber.");
  }
  EXPECT_THAT(Message(quote(option("forged"))).options(), testing::IsEmpty());
}

TEST(Training, TheOrderOfColumnsChangesNothing) {
  const Table table = without(sample_table(200), "label");
  Table turned = table;
  std::ranges::reverse(turned.columns);
  const TrainOptions options{.target = "amount", .layers = {{8}}, .epochs = 2};
  EXPECT_EQ(train(turned, options).predict(table).values,
            train(table, options).predict(table).values);
  EXPECT_THAT(train(turned, options).features(), ElementsAre("colour", "b", "a"));
}

TEST(Training, AMarkerOfTheInputsKeepsAClassCode) {
  const Table table = interpret(
      {{number_column("x", {0, 1, 2, 3}), number_column("y", {0, 1, 0, 1})}}, {.missing = "0"});
  EXPECT_TRUE(std::isnan(table.columns[0].numbers[0]));
  EXPECT_THAT(train(table, {.target = "y", .epochs = 1}).labels(), ElementsAre("0", "1"));
}

TEST(Training, PatienceActsAcrossFolds) {
  const Summary summary = train(without(sample_table(200), "label"),
                                {.target = "amount", .layers = {{8}}, .epochs = 100, .patience = 3})
                              .summary();
  EXPECT_EQ(summary.ending, Ending::patience);
  const auto lowest = std::ranges::min(summary.history, {}, &EpochReport::validation_loss);
  EXPECT_EQ(summary.epochs, lowest.epoch + 3);
}

TEST(Training, AShortTimeLimitBoundsTheRowsAndCountsTimeAlreadySpent) {
  const Table table = without(sample_table(200'000), "label");
  const Summary summary = train(table, {.target = "amount", .time_limit = 0.01}).summary();
  EXPECT_EQ(summary.ending, Ending::time_limit);
  EXPECT_LT(summary.rows, 150'000);
  EXPECT_LE(summary.scores.rows, 10'005);
  EXPECT_THAT(summary.warnings[0], HasSubstr("of the 200,000 rows"));
}

TEST(Lab, InspectingAndExplainingCanBeInterrupted) {
  const Table table = sample_table(50);
  const Model model = train(table, {.target = "label", .recipe = Recipe::plain, .epochs = 1});
  int polls = 0;  // the first is in the plain prediction
  const PredictOptions options{.interrupted = [&] { return ++polls % 3 == 0; }};
  EXPECT_THROW(inspect(model, table, options), Interrupted);
  EXPECT_THROW(explain(model, table, 0, 0, options), Interrupted);
}

// One input, which is also the target.
class Line : public testing::Test {
 protected:
  Line() {
    data.inputs = data.targets = std::vector<float>(data.rows, 1);
    fit.settings.schedule = Schedule::cosine;
    fit.settings.batch_size = 1;
  }

  // Returns the rate of the round's first step.
  double train_round(Trainer& trainer, std::size_t stopped_member = SIZE_MAX) {
    std::vector<EpochJob> jobs;
    for (std::size_t m = 0; m < folds.size(); ++m) jobs.push_back(trainer.job(m));
    if (stopped_member < jobs.size()) jobs[stopped_member].epoch.should_stop = [] { return true; };
    const double rate = jobs[0].epoch.rates(trainer.state().members[0].learner.steps).rate;
    cpu_engine().train_epochs(jobs, workers);
    trainer.finish_round(jobs, false, workers);
    return rate;
  }

  Dataset data{.rows = 5000};
  std::vector<Fold> folds{{all_rows(5000), {}, 0}, {all_rows(5000), {}, 1}};
  Fit fit{.shape = {1, {{1}}}, .data = &data, .folds = folds};
  Workers workers{1};
};

TEST_F(Line, AScheduleIsShortenedToTheRoundsThatAreLeft) {
  Trainer trainer(fit, std::nullopt, true, workers);
  train_round(trainer);
  trainer.finish_within(1000);
  EXPECT_NEAR(train_round(trainer), 0.001, 1e-6);
  trainer.finish_within(2);
  train_round(trainer);
  EXPECT_NEAR(train_round(trainer), 0.0005, 1e-5);
  EXPECT_NEAR(train_round(trainer), 0, 1e-9);
}

TEST_F(Line, AMemberThatWasHardlyBegunIsLeftOut) {
  Trainer trainer(fit, std::nullopt, true, workers);
  train_round(trainer, 0);
  const FitState result = trainer.result(workers);
  EXPECT_EQ(result.ending, Ending::time_limit);
  ASSERT_EQ(result.members.size(), 1);
  EXPECT_EQ(result.members[0].fold, 1);
}

TEST(Sources, AFileStartsAgainAndComesInChunks) {
  const Scratch scratch;
  const auto source = csv_source(scratch.file("t.csv", "x,name\n1,a\n2, b\n3,c\n"));
  for (int pass = 0; pass < 2; ++pass) {
    EXPECT_THAT(source->start(), ElementsAre("x", "name"));
    EXPECT_THAT(source->next(2, std::array<std::size_t, 1>{1}).kept, ElementsAre("a", "b"));
    EXPECT_EQ(source->next(2).table.columns[0].numbers[0], 3);
  }
}

TEST(Recipes, ADefaultFitHasWorkForSixteenThreads) {
  for (const std::size_t rows : {1000, 5000, 7000, 30'000, 1'000'000}) {
    const Settings settings = resolve({}, {rows, Task::regression});
    Shape shape{20, {}, true, 0, Embedding{10, 32, {}}};
    for (const int units : settings.layers)
      shape.layers.push_back({std::size_t(units), Activation::mish});
    shape.layers.push_back({1});
    OptimizerSettings optimizer = optimizer_for(shape, settings, rows);
    optimizer.shards = shards_for(settings.members);
    const cpu::Layout<float> layout(shape);
    const cpu::Weights<float> weights(layout, optimizer);
    EXPECT_GE(
        settings.members * cpu::DataParallel<float>(layout, weights, {}, optimizer, false).count(),
        16)
        << rows;
  }
}

}  // namespace
}  // namespace saltus
