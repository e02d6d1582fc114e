#include "train/recipes.h"

#include <algorithm>
#include <cmath>

namespace saltus {
namespace {

constexpr std::size_t kPlentyOfRows = 100'000;

// The textbook network. options.def has the values that depend on nothing.
Settings plain(const TrainOptions& given, Task task, Optimizer optimizer) {
  Settings s{.task = task, .seed = given.seed, .threads = given.threads, .device = given.device};
  s.record_gradients = given.record_gradients;
  s.loss = task == Task::regression ? Loss::squared : Loss::cross_entropy;
  if (task == Task::regression && !given.exposure.empty()) s.loss = Loss::poisson;
  s.loss = given.loss.value_or(s.loss);
  if (has_log_link(s.loss)) s.output_activation = Activation::exp;
  if (task != Task::regression) s.output_activation = output_for_classes(task);
  s.optimizer = optimizer;
  if (optimizer == Optimizer::sgd) s.learning_rate = 0.01;
  if (optimizer == Optimizer::sgd && given.nesterov != true) s.momentum = 0;
  if (optimizer == Optimizer::rmsprop) s.beta2 = 0.99;
  if (optimizer == Optimizer::adamw) s.weight_decay = 0.01;
  if (!given.group.empty()) s.split = Split::grouped;
  if (!given.time.empty()) s.split = Split::ordered;
  return s;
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
Settings tuned(const TrainOptions& given, const TableShape& table, const Budget& budget) {
  Settings s = plain(given, table.task, given.optimizer.value_or(Optimizer::adamw));
  const auto rows = static_cast<double>(std::max<std::size_t>(table.rows, 1));
  const double size = rows / 10'000;
  const bool is_regression = table.task == Task::regression;
  s.embeddings = !given.layers || !given.layers->empty();
  s.derive = given.embeddings.value_or(s.embeddings);
  s.scaling = s.embeddings ? Scaling::robust : Scaling::standard;
  s.layers = budget.layers;
  s.activation = {Activation::mish};
  s.init = Init::data;
  s.blend = true;
  s.precision = Precision::automatic;
  s.members = budget.members;
  s.calibrate = !is_regression && given.loss != Loss::squared && !(given.label_smoothing > 0);
  s.schedule = Schedule::one_cycle;
  s.dropout = 0.1;
  if (has_log_link(s.loss)) s.clip = 1;  // or one huge gradient of exp undoes the training
  s.batch_size = given.batch_size.value_or(rows < 2000 ? 64 : rows < 8000 ? 128 : 256);
  s.epochs = static_cast<int>(
      std::ceil(std::max(budget.epochs / std::sqrt(std::max(size, 1.0)),
                         std::min(budget.least_steps * s.batch_size / rows, 150.0))));
  s.patience = 0;
  // The rate and decay suit only the optimiser that they were tuned with.
  if (s.optimizer == Optimizer::adamw)
    s.weight_decay = budget.weight_decay / std::pow(std::clamp(size, 0.02, 1.0), 0.2);
  if (s.optimizer == Optimizer::adamw || s.optimizer == Optimizer::adam) {
    s.learning_rate = budget.learning_rate * (is_regression ? 1.5 : 1);
    s.beta2 = 0.95;
  }
  return s;
}

Settings recipe_values(Recipe recipe, const TrainOptions& given, const TableShape& table) {
  if (recipe == Recipe::plain)
    return plain(given, table.task, given.optimizer.value_or(Optimizer::adam));
  // A few small networks, one for each fold, gain more than one larger one until rows are plenty.
  if (recipe == Recipe::fast && table.rows < kPlentyOfRows)
    return tuned(given, table, {{48, 32}, 4, 16, 400, 0.012, 0.3});
  if (recipe == Recipe::fast) return tuned(given, table, {{96, 96}, 1, 32, 400, 0.012, 0.3});
  return tuned(given, table, {{128, 128, 128}, table.rows < 6000 ? 10 : 5, 44, 700, 0.007, 0.22});
}

}  // namespace

std::size_t knots_for(const Settings& settings, std::size_t rows) {
  const std::size_t most = settings.recipe != Recipe::fast ? 256 : rows < kPlentyOfRows ? 32 : 64;
  return settings.embeddings ? std::clamp<std::size_t>(rows / 32, 32, most) : 0;
}

Settings resolve(const TrainOptions& given, const TableShape& table) {
  const Recipe recipe =
      given.recipe.value_or(given.weights.empty() ? Recipe::standard : Recipe::plain);
  Settings s = recipe_values(recipe, given, table);
  s.recipe = recipe;
  if (!given.weights.empty()) s.layers.clear();
  for (std::size_t l = 1; l < given.weights.size(); ++l)
    s.layers.push_back(static_cast<int>(given.weights[l].weights.size()));
  s = overlay(s, given);

  // These depend on other settings, which may have been given.
  if (recipe == Recipe::best && !given.time_limit) s.trials = 24;
  // A tenth of a small table is too few rows to choose an epoch by, or to report.
  if (s.members == 1 || s.split == Split::ordered)
    s.validation = recipe == Recipe::fast && table.rows < 5000 ? 0.2 : 0.1;
  if (!s.time.empty()) s.validation = 0.15;
  if (table.rows >= 1500) s.embedding_steps = static_cast<int>(knots_for(s, table.rows));
  if (recipe == Recipe::fast && table.rows < kPlentyOfRows)
    s.embedding_steps = std::min(s.embedding_steps, 8);
  // Fewer rows support only lower frequencies.
  if (s.embeddings)
    s.embedding_frequency = std::min(std::sqrt(static_cast<double>(table.rows)) / 215, 0.5);
  return overlay(s, given);
}

}  // namespace saltus
