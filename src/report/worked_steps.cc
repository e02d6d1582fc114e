#include "report/worked_steps.h"

#include <fmt/ranges.h>

#include "base/text.h"

namespace saltus {
namespace {

constexpr std::size_t kMostLines = 12;
constexpr std::size_t kMostTerms = 4;

std::string number(double value) { return fmt::format("{:.5g}", value + 0.0); }
std::string factor(double value) { return value < 0 ? '(' + number(value) + ')' : number(value); }

// "a × b + c × d + …"
template <class Right>
std::string products(const std::vector<double>& left, const Right& right) {
  std::vector<std::string> terms;
  for (std::size_t i = 0; i < std::min(left.size(), kMostTerms); ++i)
    terms.push_back(factor(left[i]) + " × " + factor(right(i)));
  return fmt::format("{}{}", fmt::join(terms, " + "), left.size() > kMostTerms ? " + …" : "");
}

template <class Line>
std::vector<std::string> lines_for(std::size_t count, const Line& line) {
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < std::min(count, kMostLines); ++i) lines.push_back(line(i));
  if (count > kMostLines) lines.push_back(fmt::format("and {} more", grouped(count - kMostLines)));
  return lines;
}

std::string layer_name(const BackwardPass& pass, std::size_t layer) {
  return layer + 1 == pass.layers.size() ? "the output layer" : fmt::format("layer {}", layer + 1);
}

WorkedStep forward_step(const BackwardPass& pass, std::size_t l) {
  const BackwardPass::Layer& layer = pass.layers[l];
  const auto& weights = layer.weights.weights;
  const auto& biases = layer.weights.biases;
  const auto line = [&](std::size_t u) {
    return fmt::format("unit {}: sum = {}{} = {}; {} gives {}", u + 1,
                       products(layer.inputs, [&](std::size_t i) { return weights[i][u]; }),
                       biases.empty() ? "" : " + " + factor(biases[u]), number(layer.sums[u]),
                       name_of(layer.activation), number(layer.outputs[u]));
  };
  return {"Forward through " + layer_name(pass, l),
          "A unit sums input × weight, adds any bias, and applies its activation.", l,
          lines_for(layer.sums.size(), line)};
}

WorkedStep loss_step(const BackwardPass& pass) {
  const BackwardPass::Layer& last = pass.layers.back();
  const bool is_gap =
      (pass.kind == Loss::cross_entropy && !pass.is_smoothed) || pass.kind == Loss::poisson;
  const bool has_slope = pass.kind == Loss::squared && last.activation != Activation::softmax;
  const auto line = [&](std::size_t u) {
    const std::string gap = number(last.outputs[u]) + " − " + factor(pass.targets[u]);
    const std::string formula = is_gap ? gap + " = "
                                : has_slope
                                    ? fmt::format("({}) × {} = ", gap, factor(last.derivatives[u]))
                                    : "";
    return fmt::format("unit {}: error = {}{}", u + 1, std::isnan(pass.targets[u]) ? "" : formula,
                       number(last.errors[u]));
  };
  return {fmt::format("The {} loss is {}", name_of(pass.kind), number(pass.loss)),
          fmt::format("A unit's error is the loss's slope by its sum{}.",
                      is_gap      ? ", which here is output − target"
                      : has_slope ? ": (output − target) × the activation's slope"
                                  : ""),
          pass.layers.size() - 1, lines_for(last.sums.size(), line)};
}

WorkedStep backward_step(const BackwardPass& pass, std::size_t l) {
  const BackwardPass::Layer& layer = pass.layers[l];
  const BackwardPass::Layer& next = pass.layers[l + 1];
  const auto line = [&](std::size_t u) {
    return fmt::format(
        "unit {}: error = ({}) × {} = {}", u + 1,
        products(next.weights.weights[u], [&](std::size_t n) { return next.errors[n]; }),
        factor(layer.derivatives[u]), number(layer.errors[u]));
  };
  return {
      "Back through " + layer_name(pass, l),
      "A unit sums weight × error over the next layer, and multiplies by its activation's slope.",
      l, lines_for(layer.sums.size(), line)};
}

WorkedStep update_step(const BackwardPass& pass, std::size_t l) {
  const BackwardPass::Layer& layer = pass.layers[l];
  const std::size_t rows = layer.inputs.size() + (layer.weights.biases.empty() ? 0 : 1);
  const auto line = [&](std::size_t w) {
    const std::size_t u = w / rows;
    const std::size_t i = w % rows;
    const bool is_bias = i == layer.inputs.size();
    const auto own = [&](const LayerWeights& all) {
      return is_bias ? all.biases[u] : all.weights[i][u];
    };
    return fmt::format("{} unit {}: gradient = {} × {} = {}; change = {}, so {} becomes {}",
                       is_bias ? "bias of" : fmt::format("input {} to", i + 1), u + 1,
                       factor(is_bias ? 1 : layer.inputs[i]), factor(layer.errors[u]),
                       number(own(layer.gradients)), number(own(layer.changes)),
                       number(own(layer.weights)), number(own(layer.weights) + own(layer.changes)));
  };
  return {"The weights of " + layer_name(pass, l),
          fmt::format("A weight's gradient is its input × its unit's error. Plain gradient descent "
                      "changes it by −{} × that.",
                      pass.learning_rate),
          l, lines_for(rows * layer.sums.size(), line)};
}

}  // namespace

std::vector<WorkedStep> worked_steps(const BackwardPass& pass) {
  std::vector<WorkedStep> steps;
  for (std::size_t l = 0; l < pass.layers.size(); ++l) steps.push_back(forward_step(pass, l));
  steps.push_back(loss_step(pass));
  for (std::size_t l = pass.layers.size() - 1; l-- > 0;) steps.push_back(backward_step(pass, l));
  for (std::size_t l = pass.layers.size(); l-- > 0;) steps.push_back(update_step(pass, l));
  return steps;
}

}  // namespace saltus
