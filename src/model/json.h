// Shapes, options and a search in JSON. The names of the fields are part of the model file's
// format.
#pragma once

#include "base/json.h"
#include "model/settings.h"
#include "network/network.h"
#include "saltus/results.h"

namespace saltus {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Layer, units, activation, blended)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Embedding, ranks, steps, tables)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Shape, inputs, layers, bias, leaky_slope, embedding,
                                                directions)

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

inline void to_json(Json& json, const Settings& settings) { json = options_of(settings); }

// An option that the file lacks, because it is newer, has its default.
inline void from_json(const Json& json, Settings& settings) {
  const TrainOptions options = json;
  check_ranges(options);
  settings = overlay({.seed = options.seed}, options);
}

inline void to_json(Json& json, const Winner& winner) {
  json = {{"trial", winner.trial}, {"loss", winner.loss}};
  visit_model_options(winner.options,
                      [&](const char* name, const auto& field, const char* /*help*/) {
                        if constexpr (requires { field.has_value(); }) {
                          if (field) json[name] = field;
                        }
                      });
}

inline void from_json(const Json& json, Winner& winner) {
  Json options = json;
  options.erase("loss");  // which is a number here, and not the option
  winner = {json.at("trial"), options, json.at("loss").get<std::optional<double>>()};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Search, trials, networks, standard_loss, loss, winners)

}  // namespace saltus
