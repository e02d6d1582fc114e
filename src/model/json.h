// Shapes, options and a search in JSON. The names of the fields are part of the model file's
// format.
#pragma once

#include "base/json.h"
#include "network/network.h"
#include "saltus/results.h"

namespace saltus {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Layer, units, activation, blended)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Embedding, ranks, steps, tables)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shape, inputs, layers, bias, leaky_slope, embedding)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EpochReport, epoch, epochs, loss, validation_loss, learning_rate,
                                   seconds, gradients)

inline void to_json(Json& json, const TrainOptions& options) {
  visit_model_options(options, [&](const char* name, const auto& field, const char* /*help*/) {
    json[name] = field;
  });
}

inline void from_json(const Json& json, TrainOptions& options) {
  visit_model_options(options, [&](const char* name, auto& field, const char* /*help*/) {
    if (json.contains(name)) json.at(name).get_to(field);
  });
}

inline void to_json(Json& json, const Winner& winner) {
  json = {{"trial", winner.trial}, {"loss", winner.loss}};
  visit_drawn_options([&](const char* name, auto field) { json[name] = winner.options.*field; });
}

inline void from_json(const Json& json, Winner& winner) {
  json.at("trial").get_to(winner.trial);
  json.at("loss").get_to(winner.loss);
  visit_drawn_options(
      [&](const char* name, auto field) { json.at(name).get_to(winner.options.*field); });
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Search, trials, networks, standard_loss, loss, winners)

}  // namespace saltus
