// Options from a caller that writes them as JSON.
#pragma once

#include <string_view>
#include <utility>

#include "saltus/options.h"

namespace saltus {

/// From an object of training and reading options. A lone value stands for a list of one. Throws a
/// UsageError for an unknown name, or a value of the wrong type.
std::pair<TrainOptions, ReadOptions> options_from_json(std::string_view text);

}  // namespace saltus
