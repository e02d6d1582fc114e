// From settings to what the engine takes.
#pragma once

#include <cstdint>

#include "model/model_data.h"

namespace saltus {

Activation output_activation(const ModelData& model);
Shape shape_for(const ModelData& model);
Objective objective_for(const TrainOptions& settings);
Descent descent_for(const TrainOptions& settings, std::size_t rows);

/// The rate, decay and dropout when `progress`, from 0 to 1, of the planned steps are done.
Pace pace_at(const TrainOptions& settings, double progress);

}  // namespace saltus
