// Training options. Each is declared once, in visit_model_options or visit_run_options: flags, help
// and the settings stored in a model all derive from those lists.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "saltus/choices.h"
#include "saltus/table.h"

namespace saltus {

struct LayerWeights {
  std::vector<std::vector<double>> weights{};  ///< [inputs][units]
  std::vector<double> biases{};                ///< [units]; empty is all zeros.
};

struct EpochReport {
  int epoch = 0;  ///< From 1.
  int epochs = 0;
  double loss = 0;
  std::optional<double> validation_loss;
  double learning_rate = 0;
  double seconds = 0;               ///< Since training began.
  std::vector<double> gradients{};  ///< If recorded: each layer's RMS at the first step.
};

/// An option that is left unset takes the recipe's value.
struct TrainOptions {
  Names target{};
  std::optional<Recipe> recipe{};
  std::optional<Task> task{};
  std::string positive{};
  std::optional<double> threshold{};
  std::string sample_weight{};
  Names class_weight{};
  std::optional<Scaling> scaling{};

  std::optional<std::vector<int>> layers{};
  std::optional<std::vector<Activation>> activation{};
  std::optional<double> leaky_slope{};
  std::optional<Activation> output_activation{};
  std::optional<bool> bias{};
  std::optional<Init> init{};
  std::optional<bool> embeddings{};
  std::optional<int> embedding_steps{};
  std::optional<double> embedding_frequency{};
  std::optional<bool> blend{};
  std::optional<int> members{};
  std::optional<bool> calibrate{};

  std::optional<Loss> loss{};
  std::optional<double> label_smoothing{};
  std::optional<double> huber_delta{};
  std::optional<double> quantile{};

  std::optional<Optimizer> optimizer{};
  std::optional<double> learning_rate{};
  std::optional<double> momentum{};
  std::optional<bool> nesterov{};
  std::optional<double> beta2{};
  std::optional<Schedule> schedule{};
  std::optional<double> weight_decay{};
  std::optional<double> dropout{};
  std::optional<double> clip{};
  std::optional<int> batch_size{};
  std::optional<bool> shuffle{};

  std::optional<int> epochs{};
  std::optional<int> patience{};
  std::optional<double> target_loss{};
  std::optional<double> time_limit{};
  std::optional<int> trials{};
  std::optional<double> validation{};
  std::optional<Split> split{};
  std::string group{};
  std::uint64_t seed = 0;

  int threads = 0;
  Device device = Device::cpu;
  std::string checkpoint{};
  std::string resume{};

  bool record_gradients = false;
  /// Starting weights, first layer first. They also decide `layers`.
  std::vector<LayerWeights> weights{};
  /// Rows to validate on, in place of a share of the training table.
  const Table* validation_table = nullptr;
  /// Called after each epoch; false ends training, which keeps the best weights so far.
  /// A search calls it after each network instead, from one thread at a time.
  std::function<bool(const EpochReport&)> on_epoch{};
  /// Polled on the calling thread, within epochs too; on true, Interrupted is thrown.
  std::function<bool()> interrupted{};
};

/// Calls `visit(name, field, help)` for each option that shapes the model and is stored in it.
template <class Options, class Visit>
void visit_model_options(Options& o, Visit&& visit) {
  visit("target", o.target, "The column, or columns, to predict");
  visit("recipe", o.recipe, "A set of values for the other options (default: standard)");
  visit("task", o.task, "What to predict (default: guessed from the target)");
  visit("positive", o.positive, "The label that a binary threshold is for (default: the later)");
  visit("threshold", o.threshold, "The probability from which a label is chosen (default: 0.5)");
  visit("sample_weight", o.sample_weight, "The column that holds each row's weight");
  visit("class_weight", o.class_weight, "'balanced', or LABEL=WEIGHT for some classes");
  visit("scaling", o.scaling, "How numbers are scaled");
  visit("layers", o.layers, "Units in each hidden layer, such as 64,32; 'none' is linear");
  visit("activation", o.activation, "One for all hidden layers, or one for each");
  visit("leaky_slope", o.leaky_slope, "The slope of leaky_relu below zero (default: 0.01)");
  visit("output_activation", o.output_activation,
        "A regression's last activation; the target is then not scaled");
  visit("bias", o.bias, "Whether units have biases");
  visit("init", o.init, "How starting weights are drawn");
  visit("embeddings", o.embeddings,
        "Whether numbers and many-valued categories get learned embeddings");
  visit("embedding_steps", o.embedding_steps,
        "Straight pieces in each number's embedding (default: by the rows)");
  visit("embedding_frequency", o.embedding_frequency,
        "The spread of the embedding's starting frequencies (default: by the rows)");
  visit("blend", o.blend, "Whether each hidden unit learns how much of its activation to apply");
  visit("members", o.members,
        "Networks to average; unless --validation is given, one for each fold");
  visit("calibrate", o.calibrate, "Whether probabilities are tuned on the held-out rows");
  visit("loss", o.loss, "What training minimises");
  visit("label_smoothing", o.label_smoothing, "Probability spread over all classes in the loss");
  visit("huber_delta", o.huber_delta, "Where the Huber loss turns linear, in scaled target units");
  visit("quantile", o.quantile, "The quantile that the quantile loss aims at (default: 0.5)");
  visit("optimizer", o.optimizer, "How gradients become steps");
  visit("learning_rate", o.learning_rate, "The size of a step");
  visit("momentum", o.momentum, "SGD's momentum (default: 0), or Adam's first decay (0.9)");
  visit("nesterov", o.nesterov, "Whether SGD's momentum looks ahead");
  visit("beta2", o.beta2, "The decay of the mean squared gradient in Adam and RMSProp");
  visit("schedule", o.schedule, "How the learning rate changes");
  visit("weight_decay", o.weight_decay, "An L2 penalty on weights; decoupled with adamw");
  visit("dropout", o.dropout, "The share of hidden units dropped in training");
  visit("clip", o.clip, "The largest norm of a batch's gradient; 0 is no limit");
  visit("batch_size", o.batch_size, "Rows in each step");
  visit("shuffle", o.shuffle, "Whether each epoch takes the rows in a new order");
  visit("epochs", o.epochs, "Most passes over the data");
  visit("patience", o.patience, "Stop after this many epochs with no better validation loss");
  visit("target_loss", o.target_loss, "Stop when an epoch's mean training loss is this low");
  visit("time_limit", o.time_limit, "Stop after this many seconds");
  visit("trials", o.trials,
        "Settings that the best recipe tries (default: 24, without --time-limit)");
  visit("validation", o.validation, "The share of rows held out; 0 trains on all of them");
  visit("split", o.split, "How held-out rows are chosen");
  visit("group", o.group, "A column whose equal values must stay on one side of a split");
  visit("seed", o.seed, "The seed of all random choices");
}

/// The same for the options that only concern one run.
template <class Options, class Visit>
void visit_run_options(Options& o, Visit&& visit) {
  visit("threads", o.threads, "Most threads to use (default: the cores allowed)");
  visit("device", o.device, "Where the networks run (default: cpu)");
  visit("checkpoint", o.checkpoint, "A file in which to keep the state of training");
  visit("resume", o.resume, "A checkpoint to continue from");
}

/// Calls `visit(name, member pointer)` for each option that the best recipe draws.
template <class Visit>
void visit_drawn_options(Visit&& visit) {
  visit("layers", &TrainOptions::layers);
  visit("activation", &TrainOptions::activation);
  visit("learning_rate", &TrainOptions::learning_rate);
  visit("weight_decay", &TrainOptions::weight_decay);
  visit("dropout", &TrainOptions::dropout);
  visit("epochs", &TrainOptions::epochs);
  visit("embedding_steps", &TrainOptions::embedding_steps);
  visit("embedding_frequency", &TrainOptions::embedding_frequency);
}

}  // namespace saltus
