// Models out to other formats, and in from them.
#pragma once

#include <string>
#include <string_view>

#include "saltus/model.h"

namespace saltus {

/// A model from the JSON that describes one plain network. `name` is for messages.
Model import_json(std::string_view text, const std::string& name = "the JSON");

}  // namespace saltus
