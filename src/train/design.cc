#include "train/design.h"

#include "train/monotone.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace saltus {
namespace {

double cosine_fall(double progress) { return (1 + std::cos(std::numbers::pi * progress)) / 2; }

// Adam moves each parameter by about the rate, so each role needs a rate that suits its size.
BlockRates block_rates_for(const Block& block, const Settings& settings) {
  constexpr double kUsualFanIn = 128;
  const bool is_adaptive = settings.optimizer != Optimizer::sgd;
  const bool is_decoupled = settings.optimizer == Optimizer::adamw;
  if (block.role == Role::weight) {
    const bool follows_fan_in = is_adaptive && settings.init == Init::data;
    return {follows_fan_in ? std::sqrt(kUsualFanIn / static_cast<double>(block.rows)) : 1, 1};
  }
  if (!is_adaptive || block.is_dense()) return {1, 0};
  // The strong decay lets an embedding keep only the detail that many rows support.
  const double decay = is_decoupled ? 1 : 0;
  if (block.role == Role::scale) return {68, 10 * decay};
  if (block.role == Role::steps) return {0.6, 15 * decay};
  if (block.role == Role::mix) return {2, 3 * decay};
  return {2, block.role == Role::table ? decay : 0};
}

}  // namespace

Shape shape_for(const ModelData& model, const Settings& settings) {
  Shape shape{.inputs = model.encoder.width(),
              .bias = settings.bias,
              .leaky_slope = settings.leaky_slope,
              .directions = model.encoder.directions};
  const std::vector<Activation>& activations = settings.activation;
  for (const int units : settings.layers) {
    shape.layers.push_back(
        hidden_layer(units, activations[shape.layers.size() % activations.size()]));
  }
  for (Layer& layer : shape.layers) layer.blended = layer.blended || settings.blend;
  if (settings.embeddings) {
    shape.embedding = model.encoder.embedding;
    shape.embedding->steps = settings.embedding_steps;
  }
  shape.layers.push_back({model.target.outputs(), settings.output_activation});
  return shape;
}

OptimizerSettings optimizer_for(const Shape& shape, const Settings& settings, std::size_t rows) {
  OptimizerSettings optimizer{
      .optimizer = settings.optimizer,
      .momentum = settings.momentum,
      .nesterov = settings.nesterov,
      .beta2 = settings.beta2,
      .clip = settings.clip,
      .batch_size = std::min<std::size_t>(settings.batch_size, rows),
      .precision = engine_of(settings.device).precision_for(settings.precision),
      .bounds = monotone_bounds(shape)};
  for (const Block& block : blocks_of(shape))
    optimizer.blocks.push_back(block_rates_for(block, settings));
  return optimizer;
}

StepRates rates_at(const Settings& settings, double progress, double per_step) {
  StepRates rates{settings.learning_rate, settings.weight_decay, settings.dropout};
  if (settings.schedule == Schedule::cosine) rates.rate *= cosine_fall(progress);
  if (settings.schedule != Schedule::one_cycle) return rates;
  constexpr double kWarmUp = 0.05;
  const double risen = (progress + per_step) / kWarmUp;
  rates.rate *= risen < 1 ? risen : cosine_fall(std::max(0.0, progress - kWarmUp) / (1 - kWarmUp));
  const double fade = cosine_fall(std::max(0.0, 2 * progress - 1));
  return {rates.rate, rates.decay * fade, rates.dropout * fade};
}

}  // namespace saltus
