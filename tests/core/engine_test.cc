#include <gmock/gmock.h>

#include <limits>

#include "cpu/buffer.h"
#include "cpu/kernels.h"
#include "trial.h"

namespace saltus {
namespace {

using A = Activation;

class Engines : public testing::TestWithParam<Device> {
 protected:
  void SetUp() override { use_device(GetParam()); }
  void TearDown() override { use_device(Device::cpu); }

  static void for_each_instruction_set(const std::function<void()>& work) {
    GetParam() == Device::cpu ? cpu::for_each_instruction_set(work) : work();
  }
};
INSTANTIATE_TEST_SUITE_P(On, Engines, testing::Values(Device::cpu, Device::cuda),
                         [](const auto& test) { return std::string(name_of(test.param)); });

template <class T>
void expect_matches_reference(const Trial<T>& trial, double tolerance, std::size_t most_slopes) {
  const std::vector<double> at(trial.parameters.begin(), trial.parameters.end());
  const std::vector<T> outputs = trial.outputs(0, trial.rows.size());
  for (const std::size_t row : trial.rows) {
    const std::vector<double> wanted = trial.reference_outputs(at, row);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      ASSERT_NEAR(outputs[row * wanted.size() + i], wanted[i],
                  tolerance * (1 + std::abs(wanted[i])));
    }
  }
  Workers workers(1);
  const double loss = trial.reference_loss(at);
  ASSERT_NEAR(trial.learner()->loss(trial.examples(), trial.rows, workers), loss,
              tolerance * (1 + loss));
  const std::vector<T> gradient = trial.gradient();
  for (const Block& block : blocks_of(trial.shape)) {  // from each block's far corner
    for (std::size_t back = 1; back <= block.size(); back += block.size() / most_slopes + 1) {
      const std::size_t i = block.offset + block.size() - back;
      ASSERT_NEAR(gradient[i], trial.reference_slope(i), tolerance * (1 + loss)) << block.name();
    }
  }
}

std::vector<std::pair<Activation, Objective>> heads() {
  return {{A::softmax, {Loss::cross_entropy}},
          {A::softmax, {Loss::cross_entropy, 0.1}},
          {A::sigmoid, {Loss::cross_entropy}},
          {A::sigmoid, {Loss::cross_entropy, 0.1}},
          {A::softmax, {Loss::squared}},
          {A::sigmoid, {Loss::squared}},
          {A::identity, {Loss::squared}},
          {A::identity, {Loss::absolute}},
          {A::exp, {Loss::poisson}},
          {A::exp, {Loss::gamma}},
          {A::exp, {.loss = Loss::tweedie, .tweedie_power = 1.3}},
          {A::identity, {.loss = Loss::huber, .huber_delta = 0.7}},
          {A::identity, {.loss = Loss::quantile, .quantile = 0.8}}};
}

TEST_P(Engines, GradientsMatchFiniteDifferencesForEveryActivationAndLoss) {
  for_each_instruction_set([] {
    for (const Activation activation : hidden_activations()) {
      for (const auto& [output, objective] : heads()) {
        SCOPED_TRACE(testing::Message() << instruction_set() << ' ' << name_of(activation) << ' '
                                        << name_of(objective.loss));
        const Shape shape{
            3, {hidden_layer(4, activation), hidden_layer(3, activation), {3, output}}, true, 0.2};
        expect_matches_reference(Trial<double>(shape, objective, 5), 2e-6, 100);
        expect_matches_reference(Trial<float>(shape, objective, 5), 2e-5, 6);
      }
    }
  });
}

TEST_P(Engines, AnyActivationServesAtTheOutputOrBlendedOrWithoutBiases) {
  for (const Activation activation : hidden_activations()) {
    SCOPED_TRACE(name_of(activation));
    const Shape shape{3, {{5, activation, true}, {2, activation}}, false};
    expect_matches_reference(Trial<double>(shape, {Loss::huber}, 6), 2e-6, 100);
    expect_matches_reference(Trial<float>(shape, {Loss::huber}, 6), 2e-5, 100);
  }
}

TEST_P(Engines, MatchesTheReferenceAroundEveryTileEdge) {
  for_each_instruction_set([] {
    Random random(7);
    const std::vector<std::size_t> widths{1, 2, 3, 5, 7, 8, 9, 15, 16, 17, 24, 31, 33, 49, 64, 65};
    const auto width = [&] { return widths[random.below(widths.size())]; };
    for (const std::size_t rows : {1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 13, 16, 17, 47, 49, 145}) {
      const Shape shape{
          width(), {{width(), A::tanh}, {width(), A::silu, rows % 2 == 0}, {width(), A::softmax}}};
      SCOPED_TRACE(testing::Message() << instruction_set() << ", rows " << rows);
      expect_matches_reference(Trial<float>(shape, {Loss::cross_entropy}, rows, rows), 2e-5, 2);
      expect_matches_reference(Trial<double>(shape, {Loss::cross_entropy}, rows, rows), 1e-8, 2);
    }
    expect_matches_reference(Trial<float>({600, {{300, A::tanh}, {300, A::identity}}}, {}, 1), 2e-5,
                             2);
    expect_matches_reference(Trial<float>({9, {{1, A::sigmoid}}}, {Loss::cross_entropy}, 600), 2e-5,
                             9);
  });
}

TEST_P(Engines, SkippedZerosAndNarrowOutputsMatchTheReference) {
  for_each_instruction_set([] {
    for (const auto& [widths, rows] :
         std::vector<std::pair<std::array<std::size_t, 4>, std::size_t>>{
             {{130, 129, 200, 1}, 70}, {{3, 330, 65, 2}, 150}, {{17, 64, 130, 4}, 1}}) {
      SCOPED_TRACE(testing::Message() << instruction_set() << ", rows " << rows);
      const Shape shape{widths[0],
                        {{widths[1], A::relu}, {widths[2], A::relu}, {widths[3], A::identity}}};
      expect_matches_reference(Trial<float>(shape, {}, rows), 2e-5, 2);
      expect_matches_reference(Trial<double>(shape, {}, rows), 1e-7, 2);
    }
  });
}

// Sixteenths are exact in bf16, so the product must be exact too. Other numbers must be rounded.
void expect_bf16_product(std::size_t rows, std::size_t depth, std::size_t columns, bool is_across) {
  constexpr std::size_t kStride = 704;
  Random random(depth);
  cpu::Buffer<float> a(kStride * kStride, NAN), b(depth * kStride), c(rows * kStride, 1),
      packed(cpu::kPackedSize);
  const auto [a_row, a_step] =
      is_across ? std::pair(kStride, std::size_t{1}) : std::pair(std::size_t{1}, kStride);
  const auto draw = [&] { return (static_cast<float>(random.below(64)) - 32) / 16 * 1.001F; };
  for (std::size_t i = 0; i < rows * depth; ++i) a[i / depth * a_row + i % depth * a_step] = draw();
  std::ranges::generate(b, draw);
  cpu::kernels<float>().multiply({a.data(),
                                  a_row,
                                  a_step,
                                  {b.data(), kStride},
                                  {c.data(), kStride},
                                  {rows, columns},
                                  depth,
                                  true,
                                  {},
                                  packed.data()});
  for (std::size_t i = 0; i < rows * (columns + 1); ++i) {
    const std::size_t m = i / (columns + 1), n = i % (columns + 1);
    float sum = 1;
    for (std::size_t k = 0; k < depth && n < columns; ++k)
      sum += std::round(16 * a[m * a_row + k * a_step]) * std::round(16 * b[k * kStride + n]) / 256;
    ASSERT_EQ(c[m * kStride + n], sum) << rows << ' ' << depth << ' ' << columns;
  }
}

TEST(Engine, Bf16ProductsRoundTheirFactorsAndNothingElse) {
  cpu::for_each_instruction_set([] {
    SCOPED_TRACE(instruction_set());
    for (const auto [rows, depth, columns] :
         std::vector<std::array<std::size_t, 3>>{{1, 1, 16},
                                                 {7, 2, 48},
                                                 {13, 33, 80},
                                                 {17, 64, 32},
                                                 {6, 289, 144},
                                                 {321, 31, 16},
                                                 {5, 601, 64}}) {
      for (const bool is_across : {false, true})
        expect_bf16_product(rows, depth, columns, is_across);
    }
  });
}

TEST(Engine, Bf16GradientsAreNearFloatsButNotTheSame) {
  cpu::for_each_instruction_set([] {
    const Trial<float> trial({70, {{65, A::tanh}, {40, A::silu, true}, {3, A::softmax}}},
                             {Loss::cross_entropy}, 150);
    std::vector<float> errors(trial.parameters.size());
    Workers workers(1);
    trial.learner({.precision = Precision::bf16})
        ->gradient(trial.examples(), trial.rows, errors, workers);
    const std::vector<float> exact = trial.gradient();
    std::ranges::transform(errors, exact, errors.begin(), std::minus());
    EXPECT_THAT(root_mean_square(errors) / root_mean_square(exact),
                testing::AllOf(testing::Gt(1e-4), testing::Lt(1e-2)));
  });
}

TEST_P(Engines, ABlankTargetHasNoLossAndNoGradient) {
  for (const auto& [output, objective] : heads()) {
    if (output == A::softmax) continue;
    Trial<float> blank({3, {{4, A::tanh}, {1, output}}}, objective, 6);
    Trial<float> weightless = blank;
    blank.targets[2] = NAN;
    weightless.weights[2] = 0;
    EXPECT_EQ(blank.gradient(), weightless.gradient());
  }
}

TEST(Engine, SkippingZerosChangesNoBit) {
  cpu::for_each_instruction_set([] {
    // The first rows decide whether zeros are skipped, so they alone differ between the two.
    Trial<float> trial({150, {{210, A::identity}}}, {}, 20);
    for (std::size_t i = 3 * 150; i < trial.inputs.size(); i += 2) trial.inputs[i] = 0;
    const std::vector<float> dense = trial.outputs(0, 20);
    EXPECT_THAT(trial.outputs(3, 17),
                testing::ElementsAreArray(dense.begin() + 3 * 210, dense.end()));
  });
}

TEST_P(Engines, EmbeddingsMatchTheReferenceAndFiniteDifferences) {
  for_each_instruction_set([] {
    for (const Embedding& embedding : std::vector<Embedding>{
             {0, 0, {}}, {1, 0, {}}, {0, 4, {3}}, {3, 5, {4, 2}}, {8, 1, {}}, {17, 3, {5}}}) {
      SCOPED_TRACE(testing::Message() << instruction_set() << ", ranks " << embedding.ranks);
      const Shape shape{1 + embedding.ranks + embedding.tables.size(),
                        {{5, A::tanh, true}, {2, A::softmax}},
                        true,
                        0,
                        embedding};
      expect_matches_reference(Trial<double>(shape, {Loss::cross_entropy}, 6), 2e-6, 30);
      expect_matches_reference(Trial<float>(shape, {Loss::cross_entropy}, 150), 2e-5, 1);
    }
  });
}

TEST_P(Engines, ARowsPredictionDoesNotDependOnItsPlace) {
  const Trial<float> trial({300, {{140, A::gelu}, {3, A::softmax}}}, {}, 200);
  const std::vector<float> together = trial.outputs(0, 200);
  for (const std::uint32_t row : {0, 5, 6, 143, 144, 199}) {
    EXPECT_EQ(trial.outputs(row, 1), take_rows(together, 3, RowList{row}));
  }
}

// Three full-batch steps of each optimiser, from its published formula.
std::vector<double> textbook_steps(Trial<double> trial, const OptimizerSettings& d,
                                   const StepRates& rates) {
  std::vector<double> first(trial.parameters.size());
  std::vector<double> second(first);
  for (int step = 1; step <= 3; ++step) {
    const std::vector<double> gradient = trial.gradient();
    const double norm =
        std::sqrt(std::inner_product(gradient.begin(), gradient.end(), gradient.begin(), 0.0));
    for (std::size_t i = 0; i < gradient.size(); ++i) {
      double& w = trial.parameters[i];
      double g = gradient[i] * (d.clip > 0 ? std::min(1.0, d.clip / norm) : 1);
      if (d.optimizer == Optimizer::adamw) w -= rates.rate * rates.decay * w;
      if (d.optimizer != Optimizer::adamw) g += rates.decay * w;
      first[i] = d.momentum * first[i] + (d.optimizer == Optimizer::sgd ? g : (1 - d.momentum) * g);
      second[i] = d.beta2 * second[i] + (1 - d.beta2) * g * g;
      if (d.optimizer == Optimizer::sgd) {
        w -= rates.rate * (d.nesterov ? g + d.momentum * first[i] : first[i]);
      } else if (d.optimizer == Optimizer::rmsprop) {
        w -= rates.rate * g / (std::sqrt(second[i]) + d.epsilon);
      } else {
        w -= rates.rate * std::sqrt(1 - std::pow(d.beta2, step)) /
             (1 - std::pow(d.momentum, step)) * first[i] / (std::sqrt(second[i]) + d.epsilon);
      }
    }
  }
  return trial.parameters;
}

template <class T>
void expect_textbook_steps(double tolerance) {
  const Shape shape{5, {{19, A::tanh}, {6, A::tanh}, {2, A::identity}}, false};
  const Trial<T> trial(shape, {}, 9);
  const StepRates rates{0.05, 0.1};
  for (const OptimizerSettings& settings :
       std::vector<OptimizerSettings>{{Optimizer::adam},
                                      {Optimizer::adamw},
                                      {Optimizer::rmsprop},
                                      {Optimizer::sgd, 0},
                                      {Optimizer::sgd, 0.9},
                                      {Optimizer::sgd, 0.9, true},
                                      {.optimizer = Optimizer::sgd, .clip = 0.1}}) {
    Workers workers(1);
    const auto learner = trial.learner(settings);
    for (int step = 0; step < 3; ++step)
      learner->train(trial.examples(), {trial.rows, [&](std::uint64_t) { return rates; }}, workers);
    EXPECT_THAT(learner->parameters(),
                testing::Pointwise(testing::DoubleNear(tolerance),
                                   textbook_steps({shape, {}, 9}, settings, rates)));
  }
}

// A sigmoid is not zero in a row's padding, so weights there would act as biases, and then be lost.
TEST_P(Engines, TheParametersHoldAllThatWasLearned) {
  for (const std::size_t units : {3, 8, 13}) {
    for (const std::size_t outputs : {1, 2, 5}) {
      Trial<float> trial({4, {{units, A::sigmoid}, {outputs, A::identity}}, units != 13}, {}, 60);
      Workers workers(1);
      const auto learner = trial.learner({.batch_size = 20});
      learner->train(trial.examples(), {trial.rows, [](std::uint64_t) { return StepRates{0.1}; }},
                     workers);
      trial.parameters = learner->parameters();
      EXPECT_EQ(trial.learner({.batch_size = 20})->loss(trial.examples(), trial.rows, workers),
                learner->loss(trial.examples(), trial.rows, workers));
    }
  }
}

TEST_P(Engines, OptimisersFollowTheirFormulas) {
  expect_textbook_steps<double>(1e-10);
  expect_textbook_steps<float>(1e-3);
}

TEST_P(Engines, DropoutDropsItsShareAndScalesTheRest) {
  Trial<float> trial({1, {{2000, A::identity}, {1, A::identity}}, false}, {Loss::absolute}, 1);
  trial.inputs = trial.weights = {1};
  trial.targets = {-1};
  std::fill(trial.parameters.begin(), trial.parameters.end(), 1);
  Workers workers(1);
  const auto learner = trial.learner({Optimizer::sgd, 0});
  learner->train(trial.examples(),
                 {trial.rows,
                  [](std::uint64_t) {
                    return StepRates{0.75, 0, 0.25};
                  }},
                 workers);
  const std::vector<float> after = learner->parameters();
  EXPECT_THAT(after, testing::Each(testing::AnyOf(1.0F, testing::FloatNear(0, 1e-6))));
  EXPECT_NEAR(std::accumulate(after.begin(), after.end(), 0.0) / 4000, 0.25, 0.03);
  EXPECT_TRUE(std::equal(after.begin(), after.begin() + 2000, after.begin() + 2000));
}

TEST_P(Engines, HugeWrongLogitsGiveAFiniteLossAndGradient) {
  for (const Layer output : {Layer{2, A::softmax}, Layer{1, A::sigmoid}}) {
    Trial<float> trial({1, {output}, false}, {Loss::cross_entropy}, 1);
    trial.inputs = trial.weights = trial.targets = {1};
    trial.parameters =
        output.units == 2 ? std::vector<float>{1000, -1000} : std::vector<float>{-1000};
    Workers workers(1);
    EXPECT_FLOAT_EQ(trial.learner()->loss(trial.examples(), trial.rows, workers),
                    1000 * output.units);
    EXPECT_EQ(trial.gradient().back(), -1);
    EXPECT_EQ(trial.outputs(0, 1),
              output.units == 2 ? (std::vector<float>{1, 0}) : std::vector<float>{0});
  }
}

TEST(Engine, MomentsNeverTurnSubnormalAndTheHostKeepsItsMode) {
  Trial<float> trial({2, {{8, A::relu}, {1, A::identity}}}, {}, 8);
  Workers workers(2);
  const auto learner = trial.learner();
  const Epoch epoch{trial.rows, [](std::uint64_t) { return StepRates{0.001}; }};
  learner->train(trial.examples(), epoch, workers);
  std::fill(trial.inputs.begin(), trial.inputs.end(), 0);
  for (int step = 0; step < 1500; ++step) learner->train(trial.examples(), epoch, workers);
  for (const float moment : learner->state().first_moments)
    EXPECT_NE(std::fpclassify(moment), FP_SUBNORMAL);
  const Epoch failing{trial.rows,
                      [](std::uint64_t) -> StepRates { throw std::runtime_error("stop"); }};
  EXPECT_THROW(learner->train(trial.examples(), failing, workers), std::runtime_error);
  const volatile float smallest = std::numeric_limits<float>::min();
  EXPECT_EQ(std::fpclassify(smallest / 2), FP_SUBNORMAL);
}

template <class T>
void expect_accurate(Activation activation, double bound) {
  std::vector<T> points;
  for (double x = -30.00137; x < 30; x += 0.0071) points.push_back(static_cast<T>(x));
  for (double x = 1e-30; x < (activation == A::sine ? 30000 : 1e30); x *= 1.7) {
    points.insert(points.end(), {static_cast<T>(x), static_cast<T>(-x)});
  }
  std::vector<T> values(points.size());
  std::vector<T> derivatives(points.size());
  evaluate_activation<T>(activation, 0.1, points, values, derivatives);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double x = points[i];
    const auto f = [&](double at) { return reference::activate(activation, at, 0.1); };
    ASSERT_NEAR(values[i], f(x), bound * std::max(1.0, std::abs(f(x)))) << "at " << x;
    if (std::abs(x) < 1e-4 || std::abs(x) > 30) continue;
    ASSERT_NEAR(derivatives[i], (f(x + 1e-5) - f(x - 1e-5)) / 2e-5, std::max(2 * bound, 1e-9))
        << "slope at " << x;
  }
  points = {std::numeric_limits<T>::max(),
            std::numeric_limits<T>::lowest(),
            std::numeric_limits<T>::denorm_min(),
            0,
            1e30F,
            -1e30F};
  evaluate_activation<T>(activation, 0.1, points, values, derivatives);
  for (std::size_t i = 0; i < points.size(); ++i)
    ASSERT_TRUE(std::isfinite(values[i]) && std::isfinite(derivatives[i])) << points[i];
}

TEST(Activations, AreFiniteAndWithinTheirErrorBound) {
  cpu::for_each_instruction_set([] {
    for (const Activation activation : hidden_activations()) {
      SCOPED_TRACE(testing::Message() << instruction_set() << ' ' << name_of(activation));
      expect_accurate<float>(activation, 1e-6);
      expect_accurate<double>(activation, activation == A::gelu ? 3e-7 : 1e-14);
    }
  });
}

}  // namespace
}  // namespace saltus
