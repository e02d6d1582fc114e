#include "train/checks.h"

#include <cmath>

#include "base/fail.h"

namespace saltus {
namespace {

template <class T, class Test>
void require(const std::optional<T>& value, const char* flag, const char* range, const Test& test) {
  if (value && !(std::isfinite(*value) && test(*value)))
    misuse("{} must be {}, not {}.", flag, range, *value);
}

template <class T>
void above_zero(const std::optional<T>& value, const char* flag) {
  require(value, flag, "above 0", [](T x) { return x > 0; });
}

template <class T>
void not_negative(const std::optional<T>& value, const char* flag) {
  require(value, flag, "0 or more", [](T x) { return x >= 0; });
}

void fraction(const std::optional<double>& value, const char* flag) {
  require(value, flag, "at least 0 and below 1", [](double x) { return x >= 0 && x < 1; });
}

void needs(bool is_given, bool is_met, const char* flag, const char* need) {
  if (is_given && !is_met) misuse("{} needs {}.", flag, need);
}

}  // namespace

void check_ranges(const TrainOptions& given) {
  const TrainOptions& o = given;
  require(o.threshold, "--threshold", "from 0 to 1", [](double x) { return x >= 0 && x <= 1; });
  require(o.leaky_slope, "--leaky-slope", "from -1 to 1",
          [](double x) { return std::abs(x) <= 1; });
  require(o.quantile, "--quantile", "between 0 and 1", [](double x) { return x > 0 && x < 1; });
  for (const int units : o.layers.value_or(std::vector<int>()))
    above_zero(std::optional(units), "each of --layers");
  require(o.members, "--members", "from 1 to 1000", [](int x) { return x >= 1 && x <= 1000; });
  above_zero(o.huber_delta, "--huber-delta");
  above_zero(o.learning_rate, "--learning-rate");
  above_zero(o.batch_size, "--batch-size");
  above_zero(o.time_limit, "--time-limit");
  above_zero(o.trials, "--trials");
  not_negative(o.embedding_steps, "--embedding-steps");
  not_negative(o.embedding_frequency, "--embedding-frequency");
  not_negative(o.weight_decay, "--weight-decay");
  not_negative(o.clip, "--clip");
  not_negative(o.epochs, "--epochs");
  not_negative(o.patience, "--patience");
  not_negative(o.target_loss, "--target-loss");
  not_negative(std::optional(o.threads), "--threads");
  fraction(o.label_smoothing, "--label-smoothing");
  fraction(o.momentum, "--momentum");
  fraction(o.beta2, "--beta2");
  fraction(o.dropout, "--dropout");
  fraction(o.validation, "--validation");
}

void check_combination(const TrainOptions& given, const TrainOptions& settings) {
  const bool is_regression = settings.task == Task::regression;
  const Loss loss = *settings.loss;
  needs(loss == Loss::cross_entropy, !is_regression, "--loss cross_entropy",
        "classes, and this task is a regression");
  if (!is_regression && loss != Loss::cross_entropy && loss != Loss::squared) {
    misuse("--loss {} needs --task regression. Classes take cross_entropy or squared.",
           name_of(loss));
  }
  const auto output = given.output_activation;
  needs(output.has_value(), is_regression, "--output-activation", "--task regression");
  needs(output == Activation::softmax, false, "a softmax output",
        "--task multiclass in place of --output-activation");
  needs(loss == Loss::poisson, !output || output == Activation::exp, "--loss poisson",
        "its own output, exp: drop --output-activation");
  needs(given.label_smoothing > 0, loss == Loss::cross_entropy, "--label-smoothing",
        "--loss cross_entropy");
  needs(given.calibrate == true, !is_regression, "--calibrate",
        "classes, and this task is a regression");
  needs(!given.weights.empty(), !*settings.embeddings && settings.recipe != Recipe::best,
        "--weights", "--recipe plain");
  needs(given.trials.has_value(), settings.recipe == Recipe::best, "--trials", "--recipe best");
  needs(given.embedding_steps.has_value(), *settings.embeddings, "--embedding-steps",
        "--embeddings");
  needs(given.embedding_frequency.has_value(), *settings.embeddings, "--embedding-frequency",
        "--embeddings");
  needs(given.huber_delta.has_value(), loss == Loss::huber, "--huber-delta", "--loss huber");
  needs(given.quantile.has_value(), loss == Loss::quantile, "--quantile", "--loss quantile");
  needs(given.nesterov == true, settings.optimizer == Optimizer::sgd && settings.momentum > 0,
        "--nesterov", "--optimizer sgd with momentum");
  needs(given.momentum > 0, settings.optimizer != Optimizer::rmsprop, "--momentum",
        "--optimizer sgd, adam or adamw");
  needs(!given.class_weight.empty(), is_one_choice(*settings.task), "--class-weight",
        "a binary or multiclass task");
  needs(settings.split == Split::grouped, !given.group.empty(), "--split grouped",
        "--group COLUMN");
  needs(!given.group.empty(), settings.split == Split::grouped, "--group", "--split grouped");
  const std::size_t activations = settings.activation->size();
  if (activations != 1 && activations != settings.layers->size()) {
    misuse("--activation has {} for {}. Give one, or one for each.", counted(activations, "name"),
           counted(settings.layers->size(), "hidden layer"));
  }
}

}  // namespace saltus
