#include "train/recipes.h"

#include <type_traits>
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
      .leaky_slope = 0.01,
      .bias = true,
      .init = Init::suited,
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
      .validation = 0.1,
      .split = given.group.empty() ? Split::stratified : Split::grouped,
  };
}

}  // namespace

TrainOptions apply_recipe(TrainOptions options, const TableShape& table) {
  if (!options.weights.empty() && !options.layers) {
    options.layers.emplace();
    for (std::size_t l = 1; l < options.weights.size(); ++l) {
      options.layers->push_back(static_cast<int>(options.weights[l].weights.size()));
    }
  }
  fill_unset(options, plain(options, table));
  return options;
}

}  // namespace saltus
