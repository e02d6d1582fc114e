#include "train/recipes.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace saltus {
namespace {

template <class T>
constexpr bool kIsOptional = false;
template <class T>
constexpr bool kIsOptional<std::optional<T>> = true;

void fill_unset(TrainOptions& options, const TrainOptions& values) {
  std::vector<const void*> fields;
  visit_model_options(
      values, [&](const char*, const auto& field, const char*) { fields.push_back(&field); });
  auto next = fields.begin();
  visit_model_options(options, [&]<class Field>(const char*, Field& field, const char*) {
    const auto& value = *static_cast<const Field*>(*next++);
    if constexpr (kIsOptional<Field>) {
      if (!field) field = value;
    }
  });
}

// The textbook network.
TrainOptions plain(const TrainOptions& given, const TableShape& table) {
  const Optimizer optimizer = given.optimizer.value_or(Optimizer::adam);
  return {
      .recipe = Recipe::plain,
      .task = table.task,
      .scaling = Scaling::standard,
      .layers = std::vector{128, 128},
      .activation = std::vector{Activation::relu},
      .leaky_slope = kLeakySlope,
      .bias = true,
      .init = Init::suited,
      .embeddings = false,
      .blend = false,
      .members = 1,
      .calibrate = false,
      .loss = table.task == Task::regression ? Loss::squared : Loss::cross_entropy,
      .label_smoothing = 0,
      .huber_delta = 1,
      .quantile = 0.5,
      .optimizer = optimizer,
      .learning_rate = optimizer == Optimizer::sgd ? 0.01 : 0.001,
      .momentum = optimizer == Optimizer::sgd && given.nesterov != true ? 0 : 0.9,
      .nesterov = false,
      .beta2 = optimizer == Optimizer::rmsprop ? 0.99 : 0.999,
      .schedule = Schedule::constant,
      .weight_decay = optimizer == Optimizer::adamw ? 0.01 : 0,
      .dropout = 0,
      .clip = 0,
      .batch_size = 128,
      .shuffle = true,
      .epochs = 200,
      .patience = 20,
      .validation =
          given.members > 1 && given.split != Split::ordered ? std::nullopt : std::optional(0.1),
      .split = given.group.empty() ? Split::stratified : Split::grouped,
  };
}

struct Budget {
  std::vector<int> layers;
  int members;
  double epochs;  // up to 10,000 rows; beyond, they fall with the square root of the rows
  double least_steps;
  double learning_rate;
  double weight_decay;
};

// What `fast` and `standard` share. docs/recipes.md gives the reasons.
TrainOptions tuned(const TrainOptions& given, const TableShape& table, const Budget& budget) {
  const auto rows = static_cast<double>(std::max<std::size_t>(table.rows, 1));
  const double size = rows / 10'000;
  const int batch = given.batch_size.value_or(rows < 2000 ? 64 : rows < 8000 ? 128 : 256);
  const double epochs = std::max(budget.epochs / std::sqrt(std::max(size, 1.0)),
                                 std::min(budget.least_steps * batch / rows, 150.0));
  const bool is_linear = given.layers && given.layers->empty();
  const bool is_regression = table.task == Task::regression;
  TrainOptions values{
      .scaling = is_linear ? Scaling::standard : Scaling::robust,
      .layers = budget.layers,
      .activation = std::vector{Activation::mish},
      .init = Init::data,
      .embeddings = !is_linear,
      .blend = true,
      .members = budget.members,
      .calibrate = !is_regression && given.loss != Loss::squared && !(given.label_smoothing > 0),
      .optimizer = Optimizer::adamw,
      .schedule = Schedule::one_cycle,
      .dropout = 0.1,
      .batch_size = batch,
      .epochs = static_cast<int>(std::ceil(epochs)),
      .patience = 0,
  };
  // The rate and decay suit only the optimiser that they were tuned with.
  const Optimizer optimizer = given.optimizer.value_or(Optimizer::adamw);
  if (optimizer == Optimizer::adamw)
    values.weight_decay = budget.weight_decay / std::pow(std::clamp(size, 0.02, 1.0), 0.2);
  if (optimizer == Optimizer::adamw || optimizer == Optimizer::adam) {
    values.learning_rate = budget.learning_rate * (is_regression ? 1.5 : 1);
    values.beta2 = 0.95;
  }
  return values;
}

TrainOptions fast(const TrainOptions& given, const TableShape& table) {
  TrainOptions values = tuned(given, table, {{96, 96}, 1, 32, 400, 0.012, 0.3});
  // A tenth of a small table is too few rows to choose an epoch by, or to report.
  if (table.rows < 5000 && !(given.members > 1)) values.validation = 0.2;
  return values;
}

TrainOptions standard(const TrainOptions& given, const TableShape& table) {
  return tuned(given, table, {{128, 128, 128}, table.rows < 6000 ? 10 : 5, 44, 700, 0.007, 0.22});
}

}  // namespace

TrainOptions apply_recipe(TrainOptions options, const TableShape& table) {
  if (!options.weights.empty() && !options.layers) {
    options.layers.emplace();
    for (std::size_t l = 1; l < options.weights.size(); ++l) {
      options.layers->push_back(static_cast<int>(options.weights[l].weights.size()));
    }
  }
  if (!options.recipe) options.recipe = options.weights.empty() ? Recipe::standard : Recipe::plain;
  if (options.recipe == Recipe::fast) fill_unset(options, fast(options, table));
  if (options.recipe == Recipe::best && !options.time_limit) fill_unset(options, {.trials = 24});
  if (options.recipe >= Recipe::standard) fill_unset(options, standard(options, table));
  fill_unset(options, plain(options, table));
  return options;
}

}  // namespace saltus
