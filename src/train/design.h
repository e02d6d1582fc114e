// From settings to what the engine takes.
#pragma once

#include <cstdint>

#include "model/model_data.h"

namespace saltus {

Activation output_activation(const ModelData& model);
/// The knots in a rank, which are also the steps in its embedding.
std::size_t knots_for(const TrainOptions& settings, std::size_t rows);
/// The spread of the waves' starting frequencies, unless it is given.
double usual_frequency(std::size_t rows);
/// For the model's inputs and target, and `settings` that encode them as its own do.
Shape shape_for(const ModelData& model, const TrainOptions& settings);
inline Shape shape_for(const ModelData& model) { return shape_for(model, model.options); }
Descent descent_for(const Shape& shape, const TrainOptions& settings, std::size_t rows);

/// The rate, decay and dropout when `progress`, from 0 to 1, of the planned steps are done.
Pace pace_at(const TrainOptions& settings, double progress, double per_step);

}  // namespace saltus
