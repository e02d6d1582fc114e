#include "reference.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace saltus::reference {
namespace {

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double softplus(double x) { return x > 40 ? x : std::log1p(std::exp(x)); }
double hard_sigmoid(double x) { return std::clamp(x / 6 + 0.5, 0.0, 1.0); }

std::span<const double> block_of(const Shape& shape, std::span<const double> parameters, Role role,
                                 std::size_t layer) {
  for (const Block& block : blocks_of(shape)) {
    if (block.role == role && block.layer == layer) return block.in(parameters);
  }
  return {};
}

std::vector<double> embed(const Shape& shape, std::span<const double> parameters,
                          std::span<const double> input) {
  const Embedding& embedding = *shape.embedding;
  std::array<std::span<const double>, static_cast<int>(Role::scale) + 1> parts;
  for (const Block& block : blocks_of(shape))
    parts.at(static_cast<int>(block.role)) = block.in(parameters);
  const auto part = [&](Role role) { return parts[static_cast<int>(role)]; };
  const std::size_t ranks = embedding.ranks;
  const std::size_t direct = input.size() - embedding.tables.size();
  std::vector<double> values(input.begin(), input.begin() + static_cast<long>(direct));
  for (std::size_t i = 0; i < 3 * ranks; ++i) {
    const std::size_t r = i % ranks;
    const double rank = input[direct - ranks + r];
    double& value = values.emplace_back();
    for (std::size_t k = 0; k < 8; ++k) {
      const double turns =
          part(Role::frequency)[k * ranks + r] * rank + part(Role::phase)[k * ranks + r];
      value += part(Role::mix)[3 * k * ranks + i] * std::cos(2 * std::numbers::pi * turns);
    }
    const double place =
        std::clamp(rank / 3.4 + 0.5, 0.0, 1.0) * static_cast<double>(embedding.steps);
    for (std::size_t s = 0; embedding.steps > 0 && s <= embedding.steps; ++s) {
      value += part(Role::steps)[i * (embedding.steps + 1) + s] *
               std::max(0.0, 1 - std::abs(place - static_cast<double>(s)));
    }
  }
  for (std::size_t t = 0, first = 0; t < embedding.tables.size(); first += embedding.tables[t++]) {
    const auto row =
        part(Role::table).subspan((first + static_cast<std::size_t>(input[direct + t])) * 8, 8);
    values.insert(values.end(), row.begin(), row.end());
  }
  for (std::size_t i = 0; i < values.size(); ++i) values[i] *= part(Role::scale)[i];
  return values;
}

double one_loss(const Objective& objective, double output, double target) {
  const double error = std::abs(output - target);
  const double delta = objective.huber_delta;
  switch (objective.loss) {
    case Loss::squared:
      return error * error / 2;
    case Loss::absolute:
      return error;
    case Loss::huber:
      return error < delta ? error * error / 2 : delta * (error - delta / 2);
    case Loss::quantile:
      return error * (output < target ? objective.quantile : 1 - objective.quantile);
    case Loss::poisson:
      return output - target + (target > 0 ? target * std::log(target / output) : 0);
    case Loss::gamma:
      return target / output - std::log(target / output) - 1;
    case Loss::tweedie: {
      const double p = objective.tweedie_power;
      return std::pow(target, 2 - p) / ((1 - p) * (2 - p)) -
             target * std::pow(output, 1 - p) / (1 - p) + std::pow(output, 2 - p) / (2 - p);
    }
    case Loss::cross_entropy:
      break;
  }
  const double smooth = target * (1 - objective.label_smoothing) + objective.label_smoothing / 2;
  return -smooth * std::log(output) - (1 - smooth) * std::log(1 - output);
}

}  // namespace

double activate(Activation activation, double x, double leaky_slope) {
  switch (activation) {
    case Activation::identity:
      return x;
    case Activation::sigmoid:
      return sigmoid(x);
    case Activation::tanh:
      return std::tanh(x);
    case Activation::relu:
    case Activation::prelu:
      return std::max(x, 0.0);
    case Activation::leaky_relu:
      return x > 0 ? x : leaky_slope * x;
    case Activation::elu:
      return x > 0 ? x : std::expm1(x);
    case Activation::selu:
      return 1.0507009873554805 * (x > 0 ? x : 1.6732632423543772 * std::expm1(x));
    case Activation::gelu:
      return x * std::erfc(-x / std::numbers::sqrt2) / 2;
    case Activation::silu:
      return x * sigmoid(x);
    case Activation::mish:
      return x * std::tanh(softplus(x));
    case Activation::softplus:
      return softplus(x);
    case Activation::softsign:
      return x / (1 + std::abs(x));
    case Activation::hard_sigmoid:
      return hard_sigmoid(x);
    case Activation::hard_tanh:
      return std::clamp(x, -1.0, 1.0);
    case Activation::hard_swish:
      return x * hard_sigmoid(x);
    case Activation::sine:
      return std::sin(x);
    case Activation::softmax:
    case Activation::exp:
      break;
  }
  return std::exp(x);
}

std::vector<double> forward(const Shape& shape, std::span<const double> parameters,
                            std::span<const double> input) {
  std::vector<double> values =
      shape.embedding ? embed(shape, parameters, input) : std::vector(input.begin(), input.end());
  for (std::size_t l = 0; l < shape.layers.size(); ++l) {
    const Layer& layer = shape.layers[l];
    const auto weights = block_of(shape, parameters, Role::weight, l);
    const auto biases = block_of(shape, parameters, Role::bias, l);
    const auto blends = block_of(shape, parameters, Role::blend, l);
    std::vector<double> next(layer.units);
    for (std::size_t unit = 0; unit < layer.units; ++unit) {
      double sum = shape.bias ? biases[unit] : 0;
      for (std::size_t i = 0; i < values.size(); ++i)
        sum += values[i] * weights[i * layer.units + unit];
      next[unit] = activate(layer.activation, sum, shape.leaky_slope);
      if (layer.blended) next[unit] = sum + blends[unit] * (next[unit] - sum);
    }
    values = next;
  }
  if (shape.layers.back().activation == Activation::softmax) {
    const double total = std::accumulate(values.begin(), values.end(), 0.0);
    for (double& value : values) value /= total;
  }
  return values;
}

double loss(const Shape& shape, const Objective& objective, std::span<const double> outputs,
            std::span<const double> target) {
  const bool is_softmax = shape.layers.back().activation == Activation::softmax;
  const double smoothing = objective.label_smoothing;
  double total = 0;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const double wanted = !is_softmax ? target[i] : target[0] == static_cast<double>(i) ? 1 : 0;
    if (is_softmax && objective.loss == Loss::cross_entropy) {
      total -= (wanted * (1 - smoothing) + smoothing / static_cast<double>(outputs.size())) *
               std::log(outputs[i]);
    } else {
      total += one_loss(objective, outputs[i], wanted);
    }
  }
  return total;
}

}  // namespace saltus::reference
