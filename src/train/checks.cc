#include "base/fail.h"
#include "train/recipes.h"

namespace saltus {

void check_combination(const TrainOptions& given, const Settings& s) {
  const auto needs = [](bool is_given, bool is_met, const std::string& what,
                        const std::string& need) {
    if (is_given && !is_met) misuse("{} needs {}.", what, need);
  };
  const bool is_regression = s.task == Task::regression;
  const std::string classes = "classes, and this task is a regression";
  const std::string loss = option("loss", name_of(s.loss));
  const auto output = given.output_activation;
  needs(s.loss == Loss::cross_entropy, !is_regression, loss, classes);
  needs(!is_regression, s.loss == Loss::cross_entropy || s.loss == Loss::squared, loss,
        option("task", "regression") + ". Classes take cross_entropy or squared");
  needs(output.has_value(), is_regression, option("output_activation"),
        option("task", "regression"));
  needs(output == Activation::softmax, false, "a softmax output",
        option("task", "multiclass") + " in place of " + option("output_activation"));
  needs(has_log_link(s.loss), s.output_activation == Activation::exp, loss,
        "its own output, exp: drop " + option("output_activation"));
  needs(s.label_smoothing > 0, s.loss == Loss::cross_entropy, option("label_smoothing"),
        option("loss", "cross_entropy"));
  needs(s.calibrate, !is_regression, option("calibrate"), classes);
  needs(!given.weights.empty(), !s.embeddings && s.recipe != Recipe::best, option("weights"),
        option("recipe", "plain"));
  needs(given.trials.has_value(), s.recipe == Recipe::best, option("trials"),
        option("recipe", "best"));
  needs(s.derive, s.embeddings, option("derive"), option("embeddings"));
  needs(!s.text.empty(), s.derive, option("text"), option("derive"));
  needs(!s.time.empty(), s.split == Split::ordered && s.group.empty(), option("time"),
        option("split", "ordered"));
  needs(given.embedding_steps > 0, s.embeddings, option("embedding_steps"), option("embeddings"));
  needs(given.embedding_frequency > 0, s.embeddings, option("embedding_frequency"),
        option("embeddings"));
  needs(given.huber_delta.has_value(), s.loss == Loss::huber, option("huber_delta"),
        option("loss", "huber"));
  needs(given.quantile.has_value(), s.loss == Loss::quantile, option("quantile"),
        option("loss", "quantile"));
  needs(given.tweedie_power.has_value(), s.loss == Loss::tweedie, option("tweedie_power"),
        option("loss", "tweedie"));
  needs(!s.exposure.empty(), is_regression, option("exposure"), option("task", "regression"));
  needs(!s.monotone.empty(), s.task != Task::multiclass, option("monotone"),
        "a number to predict, or two classes");
  needs(s.nesterov, s.optimizer == Optimizer::sgd && s.momentum > 0, option("nesterov"),
        option("optimizer", "sgd with momentum"));
  needs(given.momentum > 0, s.optimizer != Optimizer::rmsprop, option("momentum"),
        option("optimizer", "sgd, adam or adamw"));
  needs(!s.class_weight.empty(), is_one_choice(s.task), option("class_weight"),
        "a binary or multiclass task");
  needs(s.split == Split::grouped, !s.group.empty(), option("split", "grouped"),
        option("group", "COLUMN"));
  needs(!s.group.empty(), s.split == Split::grouped, option("group"), option("split", "grouped"));
  if (s.activation.size() != 1 && s.activation.size() != s.layers.size()) {
    misuse("{} has {} for {}. Give one, or one for each.", option("activation"),
           counted(s.activation.size(), "name"), counted(s.layers.size(), "hidden layer"));
  }
}

}  // namespace saltus
