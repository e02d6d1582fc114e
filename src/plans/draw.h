// The settings that a search tries.
#pragma once

#include <cstddef>

#include "model/model_data.h"

namespace saltus {

/// The settings of a trial: the model's own for trial 0, and otherwise drawn around those. What
/// the user has given stays. They depend on the seed and the trial's number alone.
Settings draw_settings(const ModelData& model, std::size_t trial);

/// Only the options that a search draws.
TrainOptions drawn_part(const Settings& settings);

}  // namespace saltus
