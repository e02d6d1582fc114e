#include "train/design.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace saltus {
namespace {

constexpr std::size_t kLeastRowsForSteps = 1500;

double cosine_fall(double progress) { return (1 + std::cos(std::numbers::pi * progress)) / 2; }

// Adam moves each parameter by about the rate, so each role needs a rate that suits its size.
BlockPace pace_of(const Block& block, const TrainOptions& settings) {
  constexpr double kUsualFanIn = 128;
  const bool is_adaptive = settings.optimizer != Optimizer::sgd;
  const bool is_decoupled = settings.optimizer == Optimizer::adamw;
  if (block.role == Role::weight) {
    const bool follows_fan_in = is_adaptive && settings.init == Init::data;
    return {follows_fan_in ? std::sqrt(kUsualFanIn / static_cast<double>(block.rows)) : 1, 1};
  }
  if (!is_adaptive || block.is_dense()) return {1, 0};
  // The strong decay lets an embedding keep only the detail that the rows keep asking for.
  const double decay = is_decoupled ? 1 : 0;
  if (block.role == Role::scale) return {68, 10 * decay};
  if (block.role == Role::steps) return {0.6, 15 * decay};
  if (block.role == Role::mix) return {2, 3 * decay};
  return {2, block.role == Role::table ? decay : 0};
}

}  // namespace

std::size_t knots_for(const TrainOptions& settings, std::size_t rows) {
  const std::size_t most = settings.recipe == Recipe::fast ? 64 : 256;
  return *settings.embeddings ? std::clamp<std::size_t>(rows / 32, 32, most) : 0;
}

// Fewer rows support only slower waves.
double usual_frequency(std::size_t rows) {
  return std::min(std::sqrt(static_cast<double>(rows)) / 200, 0.5);
}

Activation output_activation(const ModelData& model) {
  if (model.target.task == Task::multiclass) return Activation::softmax;
  if (model.target.has_classes()) return Activation::sigmoid;
  if (model.options.loss == Loss::poisson) return Activation::exp;
  return model.options.output_activation.value_or(Activation::identity);
}

Shape shape_for(const ModelData& model, const TrainOptions& settings) {
  Shape shape{.inputs = model.encoder.width(),
              .bias = *settings.bias,
              .leaky_slope = *settings.leaky_slope};
  const std::vector<Activation>& activations = *settings.activation;
  for (const int units : *settings.layers) {
    shape.layers.push_back(
        hidden_layer(units, activations[shape.layers.size() % activations.size()]));
  }
  for (Layer& layer : shape.layers) layer.blended = layer.blended || *settings.blend;
  if (*settings.embeddings) {
    shape.embedding = model.encoder.embedding();
    const std::size_t rows = model.summary.rows;
    shape.embedding->steps = settings.embedding_steps.value_or(
        rows >= kLeastRowsForSteps ? knots_for(settings, rows) : 0);
  }
  shape.layers.push_back({model.target.outputs(), output_activation(model)});
  return shape;
}

Descent descent_for(const Shape& shape, const TrainOptions& settings, std::size_t rows) {
  Descent descent{.optimizer = *settings.optimizer,
                  .momentum = *settings.momentum,
                  .nesterov = *settings.nesterov,
                  .beta2 = *settings.beta2,
                  .clip = *settings.clip,
                  .batch_size = std::min<std::size_t>(*settings.batch_size, rows)};
  for (const Block& block : blocks_of(shape)) descent.blocks.push_back(pace_of(block, settings));
  return descent;
}

Pace pace_at(const TrainOptions& settings, double progress, double per_step) {
  Pace pace{*settings.learning_rate, *settings.weight_decay, *settings.dropout};
  if (settings.schedule == Schedule::cosine) pace.rate *= cosine_fall(progress);
  if (settings.schedule != Schedule::one_cycle) return pace;
  constexpr double kWarmUp = 0.05;
  const double risen = (progress + per_step) / kWarmUp;
  pace.rate *= risen < 1 ? risen : cosine_fall(std::max(0.0, progress - kWarmUp) / (1 - kWarmUp));
  const double fade = cosine_fall(std::max(0.0, 2 * progress - 1));
  return {pace.rate, pace.decay * fade, pace.dropout * fade};
}

}  // namespace saltus
