// A model to and from its file. The names of the fields below are the file format.
#include <algorithm>

#include "base/fail.h"
#include "base/files.h"
#include "base/limits.h"
#include "model/container.h"
#include "model/json.h"
#include "model/model_data.h"

namespace saltus {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SchemaColumn, name, kind, format, is_target, is_weight)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Schema, columns, missing, has_header)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Feature, column, flags_missing, fill, centre, gain, low, high,
                                   periods, categories, shares, is_looked_up)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Encoder, features, scaling)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TargetColumn, column, labels, centre, scale, has_numeric_labels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Target, task, columns, positive, threshold)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainingRecord, training_skill, validation_skill)

namespace {

constexpr std::string_view kFormat = "saltus model";

std::string tensor_name(std::size_t network, const Block& block) {
  return fmt::format("network{}.{}", network, block.name());
}

// Knots are tensors, as parsing them from text would take most of the time to load a model. The
// doubles come first, so that all the numbers are aligned.
std::vector<Tensor> knot_tensors(const std::vector<Feature>& features) {
  std::vector<Tensor> tensors;
  const auto add = [&](auto member, const char* name) {
    for (std::size_t f = 0; f < features.size(); ++f) {
      const auto& values = features[f].*member;
      if (!values.empty())
        tensors.push_back({fmt::format("feature{}.{}", f, name), {values.size()}, values});
    }
  };
  add(&Feature::knots, "knots");
  add(&Feature::ranks, "ranks");
  return tensors;
}

void read_knots(const Container& file, const Json& entries, std::vector<Feature>& features) {
  for (std::size_t f = 0; f < features.size(); ++f) {
    if (const Json& entry = entries.at(f); entry.contains("knots")) {  // as in version 1
      entry.at("knots").get_to(features[f].knots);
      entry.at("ranks").get_to(features[f].ranks);
    } else if (file.has(fmt::format("feature{}.knots", f))) {
      features[f].knots = file.read<double>(fmt::format("feature{}.knots", f));
      features[f].ranks = file.read(fmt::format("feature{}.ranks", f));
    }
  }
}

bool fits(const Feature& feature, const Schema& schema) {
  if (feature.column >= schema.columns.size()) return false;
  const Kind kind = schema.columns[feature.column].kind;
  if (kind == Kind::ignored || feature.is_category() != (kind == Kind::category)) return false;
  if (feature.is_category())
    return feature.knots.empty() && feature.periods.empty() &&
           feature.shares.size() == feature.width();
  return !feature.is_looked_up && feature.shares.empty() && feature.knots.size() != 1 &&
         feature.knots.size() == feature.ranks.size();
}

bool fits(const Target& target, const Schema& schema) {
  const bool takes_one = is_one_choice(target.task);
  if (target.columns.empty() || (takes_one && target.columns.size() > 1) || target.positive > 1)
    return false;
  return std::all_of(target.columns.begin(), target.columns.end(), [&](const TargetColumn& entry) {
    const std::size_t labels = entry.labels.size();
    const Kind kind = target.has_classes() ? Kind::category : Kind::number;
    return entry.column < schema.columns.size() && schema.columns[entry.column].kind == kind &&
           (target.task == Task::multiclass ? labels >= 2 && labels <= limits::kClasses
                                            : labels == (target.has_classes() ? 2 : 0));
  });
}

// A checksum shows that a file is as it was written, but not that Saltus wrote it.
bool is_consistent(const ModelData& model, const std::vector<Shape>& shapes) {
  const auto& features = model.encoder.features;
  if (shapes.empty() || !fits(model.target, model.schema) ||
      !std::all_of(features.begin(), features.end(),
                   [&](const auto& f) { return fits(f, model.schema); })) {
    return false;
  }
  return std::all_of(shapes.begin(), shapes.end(), [&](const Shape& shape) {
    const Embedding needed = model.encoder.embedding();
    const Embedding given = shape.embedding.value_or(Embedding());
    if (given.ranks != needed.ranks || given.tables != needed.tables) return false;
    check_shape(shape, shapes.size());
    const bool is_softmax = shape.layers.back().activation == Activation::softmax;
    return shape.inputs == model.encoder.width() && shape.outputs() == model.target.outputs() &&
           is_softmax == (model.target.task == Task::multiclass);
  });
}

bool is_complete(const TrainOptions& options) {
  const Names may_be_absent{"threshold",       "output_activation",  "target_loss",
                            "time_limit",      "validation",         "trials",
                            "embedding_steps", "embedding_frequency"};
  bool complete = true;
  visit_model_options(options, [&](const char* name, const auto& field, const char* /*help*/) {
    complete = complete && (!Json(field).is_null() ||
                            std::count(may_be_absent.begin(), may_be_absent.end(), name) > 0);
  });
  return complete;
}

ModelData read_model(const Container& file) {
  const Json content = Json::parse(file.content());
  ModelData model;
  content.at("schema").get_to(model.schema);
  content.at("encoder").get_to(model.encoder);
  read_knots(file, content.at("encoder").at("features"), model.encoder.features);
  content.at("target").get_to(model.target);
  content.at("options").get_to(model.options);
  content.at("record").get_to(model.record);
  if (content.contains("search")) content.at("search").get_to(model.search);
  const auto shapes = content.at("networks").get<std::vector<Shape>>();
  if ((model.search && model.search->winners.empty()) || !is_consistent(model, shapes) ||
      !is_complete(model.options))
    file.reject("its parts do not fit together");
  for (const Shape& shape : shapes) {
    Network network{shape, {}};
    network.parameters.reserve(std::min(parameter_count(shape), file.size()));
    for (const Block& block : blocks_of(shape)) {
      file.read(tensor_name(model.networks.size(), block), block.size(), network.parameters);
    }
    model.networks.push_back(std::move(network));
  }
  for (std::size_t n = 0; n < shapes.size() && content.contains("steps"); ++n) {
    LearnerState<float>& state = model.optimizers.emplace_back();
    content.at("steps").at(n).get_to(state.steps);
    file.read(fmt::format("network{}.first_moments", n), parameter_count(shapes[n]),
              state.first_moments);
    file.read(fmt::format("network{}.second_moments", n), parameter_count(shapes[n]),
              state.second_moments);
  }
  return model;
}

ModelData read_model(std::string_view bytes, const std::string& name) {
  const Container file(bytes, kFormat, name);
  try {
    return read_model(file);
  } catch (const Json::exception&) {
    file.reject("its description cannot be read");
  } catch (const UsageError&) {
    file.reject("it describes no network that Saltus can make");
  }
}

}  // namespace

std::string Model::to_bytes() const {
  const ModelData& model = *data_;
  Json content = {{"schema", model.schema},
                  {"encoder", model.encoder},
                  {"target", model.target},
                  {"options", model.options},
                  {"record", model.record}};
  if (model.search) content["search"] = model.search;
  std::vector<Tensor> tensors = knot_tensors(model.encoder.features);
  for (std::size_t n = 0; n < model.networks.size(); ++n) {
    const Network& network = model.networks[n];
    content["networks"].push_back(network.shape);
    for (const Block& block : blocks_of(network.shape)) {
      tensors.push_back({tensor_name(n, block),
                         {block.rows, block.columns},
                         block.in(std::span(network.parameters))});
    }
  }
  for (std::size_t n = 0; n < model.optimizers.size(); ++n) {
    const LearnerState<float>& state = model.optimizers[n];
    content["steps"].push_back(state.steps);
    tensors.push_back({fmt::format("network{}.first_moments", n),
                       {state.first_moments.size()},
                       state.first_moments});
    tensors.push_back({fmt::format("network{}.second_moments", n),
                       {state.second_moments.size()},
                       state.second_moments});
  }
  return write_container(kFormat, content.dump(), tensors);
}

Model Model::from_bytes(std::string_view bytes, const std::string& name) {
  return Model(read_model(bytes, name));
}

void Model::save(const std::filesystem::path& path) const { write_file(path, to_bytes()); }

Model Model::load(const std::filesystem::path& path) {
  // The bytes are freed first, so that the predictors can have their memory.
  ModelData data = read_model(read_file(path, limits::kModelBytes), printable(path.string()));
  return Model(std::move(data));
}

}  // namespace saltus
