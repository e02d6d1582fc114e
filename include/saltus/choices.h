// The named choices behind options, and their spellings.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

namespace saltus {

template <class... Texts>
constexpr auto spellings(Texts... texts) {
  return std::array<std::string_view, sizeof...(texts)>{texts...};
}

// clang-format off
enum class Activation {
  identity, sigmoid, tanh, relu, leaky_relu, prelu, elu, selu, gelu, silu, mish, softplus, softsign,
  hard_sigmoid, hard_tanh, hard_swish, sine,
  softmax, exp,  // for the output layer only
};
// clang-format on
constexpr auto names_of(Activation /*tag*/) {
  return spellings("identity", "sigmoid", "tanh", "relu", "leaky_relu", "prelu", "elu", "selu",
                   "gelu", "silu", "mish", "softplus", "softsign", "hard_sigmoid", "hard_tanh",
                   "hard_swish", "sine", "softmax", "exp");
}

constexpr bool is_output_only(Activation activation) { return activation >= Activation::softmax; }
constexpr double kLeakySlope = 0.01;

enum class Task { binary, multiclass, multilabel, regression };
constexpr auto names_of(Task /*tag*/) {
  return spellings("binary", "multiclass", "multilabel", "regression");
}

/// Whether each output is a probability that a threshold turns into a label.
constexpr bool has_threshold(Task task) { return task == Task::binary || task == Task::multilabel; }
/// Whether a row gets one label among several.
constexpr bool is_one_choice(Task task) { return task == Task::binary || task == Task::multiclass; }

constexpr Activation output_for_classes(Task task) {
  return task == Task::multiclass ? Activation::softmax : Activation::sigmoid;
}

enum class Loss { cross_entropy, squared, absolute, huber, poisson, quantile, gamma, tweedie };
constexpr auto names_of(Loss /*tag*/) {
  return spellings("cross_entropy", "squared", "absolute", "huber", "poisson", "quantile", "gamma",
                   "tweedie");
}
/// Whether the loss is a deviance of positive means, which the network gives through exp.
constexpr bool has_log_link(Loss loss) {
  return loss == Loss::poisson || loss == Loss::gamma || loss == Loss::tweedie;
}

enum class Optimizer { adam, adamw, rmsprop, sgd };
constexpr auto names_of(Optimizer /*tag*/) { return spellings("adam", "adamw", "rmsprop", "sgd"); }

enum class Schedule { constant, cosine, plateau, one_cycle };
constexpr auto names_of(Schedule /*tag*/) {
  return spellings("constant", "cosine", "plateau", "one_cycle");
}

enum class Init { suited, uniform, normal, glorot, he, data };
constexpr auto names_of(Init /*tag*/) {
  return spellings("suited", "uniform", "normal", "glorot", "he", "data");
}

enum class Scaling { robust, standard, none };
constexpr auto names_of(Scaling /*tag*/) { return spellings("robust", "standard", "none"); }

enum class Split { stratified, ordered, grouped };
constexpr auto names_of(Split /*tag*/) { return spellings("stratified", "ordered", "grouped"); }

enum class Recipe { plain, fast, standard, best };
constexpr auto names_of(Recipe /*tag*/) { return spellings("plain", "fast", "standard", "best"); }

enum class Device { cpu, cuda };
constexpr auto names_of(Device /*tag*/) { return spellings("cpu", "cuda"); }

/// The arithmetic of the matrix products in training.
enum class Precision { automatic, f32, bf16 };
constexpr auto names_of(Precision /*tag*/) { return spellings("auto", "f32", "bf16"); }

/// How an ONNX export takes its numbers: an input for each column, or one matrix for all.
enum class InputLayout { named, matrix };
constexpr auto names_of(InputLayout /*tag*/) { return spellings("named", "matrix"); }

enum class Kind { number, category, date, ignored };
constexpr auto names_of(Kind /*tag*/) { return spellings("number", "category", "date", "ignored"); }

/// Why training ended.
enum class Ending { epochs, patience, target_loss, time_limit, callback, trials };
constexpr auto names_of(Ending /*tag*/) {
  return spellings("epochs", "patience", "target_loss", "time_limit", "callback", "trials");
}

template <class T>
concept Choice = requires(T value) {
  names_of(value);
};

template <Choice T>
constexpr std::string_view name_of(T value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

/// The position of `name` in `names`, whatever its letter case and with '-' for '_'.
/// Throws a UsageError that lists the names.
std::size_t position_of(std::string_view name, std::span<const std::string_view> names);

template <Choice T>
T choice_named(std::string_view name) {
  return static_cast<T>(position_of(name, names_of(T{})));
}

}  // namespace saltus
