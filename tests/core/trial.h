// A random network with random rows, for the engine's tests.
#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <vector>

#include "engine.h"
#include "reference.h"
#include "saltus/error.h"

namespace saltus {

inline std::vector<Activation> hidden_activations() {
  std::vector<Activation> all;
  all.reserve(names_of(Activation{}).size());
  for (int a = 0; a < static_cast<int>(Activation::softmax); ++a)
    all.push_back(static_cast<Activation>(a));
  return all;
}

/// Where the float trials run; the double ones are always on the CPU.
inline const Engine* trial_engine = &cpu_engine();

/// For a test's SetUp. It skips the test if the device is absent.
inline void use_device(Device device) {
  try {
    trial_engine = &engine_of(device);
  } catch (const Error& error) {
    GTEST_SKIP() << error.what();
  }
}

template <class T>
struct Trial {
  Trial(Shape network_shape, Objective goal, std::size_t count, std::uint64_t seed = 1)
      : shape(std::move(network_shape)), objective(goal), rows(all_rows(count)) {
    Random random(seed);
    const auto draw = [&](double scale) { return static_cast<float>(random.normal() * scale); };
    for (const Block& block : blocks_of(shape)) {
      for (std::size_t i = 0; i < block.size(); ++i)
        parameters.push_back(draw(0.8 / std::sqrt(block.rows)));
    }
    const bool is_softmax = shape.layers.back().activation == Activation::softmax;
    for (std::size_t i = 0; i < count * shape.inputs; ++i) {
      const std::size_t from_end = shape.inputs - i % shape.inputs;
      const bool is_code = shape.embedding && from_end <= shape.embedding->tables.size();
      inputs.push_back(
          is_code ? static_cast<T>(random.below(shape.embedding->tables.rbegin()[from_end - 1]))
                  : draw(1));
    }
    for (std::size_t i = 0; i < count * target_count(shape); ++i) {
      const std::uint32_t least = objective.loss == Loss::gamma ? 1 : 0;
      targets.push_back(static_cast<T>(least + random.below(is_softmax ? shape.outputs() : 2)));
    }
    for (std::size_t i = 0; i < count; ++i)
      weights.push_back(static_cast<T>(1 + random.below(4)) / 2);
  }

  Examples<T> examples() const {
    return {{inputs.data()}, targets.data(), weights.data(), rows.size()};
  }

  std::unique_ptr<Learner<T>> learner(OptimizerSettings settings = {}) const {
    if (settings.batch_size == 1) settings.batch_size = rows.size();
    if constexpr (std::is_same_v<T, float>)
      return trial_engine->learner(shape, objective, settings, {parameters});
    return make_learner<T>(shape, objective, settings, {parameters});
  }

  std::vector<T> gradient() const {
    std::vector<T> result(parameters.size());
    Workers workers(1);
    learner()->gradient(examples(), rows, result, workers);
    return result;
  }

  std::vector<T> outputs(std::size_t first, std::size_t count) const {
    auto predictor = make_predictor<T>(shape, parameters);
    if constexpr (std::is_same_v<T, float>) predictor = trial_engine->predictor(shape, parameters);
    std::vector<T> result(count * shape.outputs());
    predictor->forward({inputs.data()}, first, count, shape.layers.size() - 1, result.data(),
                       *predictor->scratch(count));
    return result;
  }

  std::vector<double> reference_outputs(const std::vector<double>& at, std::size_t row) const {
    const T* input = &inputs[row * shape.inputs];
    return reference::forward(shape, at, std::vector<double>(input, input + shape.inputs));
  }

  double reference_loss(const std::vector<double>& at) const {
    double total = 0;
    for (const std::size_t row : rows) {
      const T* target = &targets[row * target_count(shape)];
      total +=
          weights[row] * reference::loss(shape, objective, reference_outputs(at, row),
                                         std::vector<double>(target, target + target_count(shape)));
    }
    return total / static_cast<double>(rows.size());
  }

  /// By central differences of the reference's loss.
  double reference_slope(std::size_t index) const {
    constexpr double kStep = 1e-6;
    std::vector<double> at(parameters.begin(), parameters.end());
    at[index] += kStep;
    const double above = reference_loss(at);
    at[index] -= 2 * kStep;
    return (above - reference_loss(at)) / (2 * kStep);
  }

  Shape shape;
  Objective objective;
  RowList rows;
  std::vector<T> parameters, inputs, targets, weights;
};

}  // namespace saltus
