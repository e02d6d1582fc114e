#include "train/design.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace saltus {
namespace {

double cosine_fall(double progress) { return (1 + std::cos(std::numbers::pi * progress)) / 2; }

}  // namespace

Activation output_activation(const ModelData& model) {
  if (model.target.task == Task::multiclass) return Activation::softmax;
  if (model.target.has_classes()) return Activation::sigmoid;
  if (model.options.loss == Loss::poisson) return Activation::exp;
  return model.options.output_activation.value_or(Activation::identity);
}

Shape shape_for(const ModelData& model) {
  const TrainOptions& settings = model.options;
  Shape shape{.inputs = model.encoder.width(),
              .bias = *settings.bias,
              .leaky_slope = *settings.leaky_slope};
  const std::vector<Activation>& activations = *settings.activation;
  for (const int units : *settings.layers) {
    shape.layers.push_back(
        hidden_layer(units, activations[shape.layers.size() % activations.size()]));
  }
  shape.layers.push_back({model.target.outputs(), output_activation(model)});
  return shape;
}

Objective objective_for(const TrainOptions& settings) {
  return {*settings.loss, *settings.label_smoothing, *settings.huber_delta, *settings.quantile};
}

Descent descent_for(const TrainOptions& settings, std::size_t rows) {
  return {.optimizer = *settings.optimizer,
          .momentum = *settings.momentum,
          .nesterov = *settings.nesterov,
          .beta2 = *settings.beta2,
          .clip = *settings.clip,
          .batch_size = std::min<std::size_t>(*settings.batch_size, rows)};
}

Pace pace_at(const TrainOptions& settings, double progress) {
  Pace pace{*settings.learning_rate, *settings.weight_decay, *settings.dropout};
  if (settings.schedule == Schedule::cosine) pace.rate *= cosine_fall(progress);
  return pace;
}

}  // namespace saltus
