#include "model/loss.h"

namespace saltus {
namespace {

double class_loss(const Dataset& rows, std::span<const float> outputs, bool is_softmax) {
  const std::size_t width = outputs.size() / rows.rows;
  LogLoss loss;
  for (std::size_t r = 0; r < rows.rows; ++r) {
    const float* own = &outputs[r * width];
    const double weight = rows.weights.empty() ? 1 : rows.weights[r];
    if (is_softmax) loss.add(own[static_cast<std::size_t>(rows.targets[r])], weight);
    for (std::size_t t = 0; t < width && !is_softmax; ++t) {
      const float target = rows.targets[r * width + t];
      if (!std::isnan(target)) loss.add(target > 0 ? own[t] : 1 - own[t], weight);
    }
  }
  return loss.total();
}

// The engine has the formulas, and applies them to a network that passes its inputs through.
double number_loss(const Dataset& rows, std::vector<float> outputs, const Objective& objective) {
  const std::size_t width = outputs.size() / rows.rows;
  const bool has_log = has_log_link(objective.loss);
  for (float& output : outputs) output = has_log ? std::log(std::max(output, 1e-30F)) : output;
  std::vector<float> identity(width * width);
  for (std::size_t i = 0; i < identity.size(); i += width + 1) identity[i] = 1;
  const Shape shape{width, {{width, has_log ? Activation::exp : Activation::identity}}, false};
  Examples<float> examples = rows.examples();
  examples.inputs = {outputs.data()};
  Workers alone(1);
  const auto learner =
      cpu_engine().learner(shape, objective, {.batch_size = rows.rows, .alone = false}, {identity});
  return learner->loss(examples, all_rows(rows.rows), alone) * static_cast<double>(rows.rows);
}

}  // namespace

double total_loss(const ModelData& model, const Dataset& rows, std::vector<float> outputs) {
  return model.target.has_classes()
             ? class_loss(rows, outputs, model.target.task == Task::multiclass)
             : number_loss(rows, std::move(outputs), objective_for(model.settings));
}

}  // namespace saltus
