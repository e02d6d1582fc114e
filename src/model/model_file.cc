// A model to and from its file. The names of the fields below are the file format.
#include <algorithm>

#include "base/fail.h"
#include "base/files.h"
#include "base/limits.h"
#include "model/container.h"
#include "model/json.h"
#include "model/model_data.h"

namespace saltus {

// A field that an earlier version lacks has its default.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SchemaColumn, name, kind, format, is_target,
                                                is_weight, low, high, typical, categories, variants,
                                                unit, has_units, unit_of, is_text, direction,
                                                is_extra, is_exposure)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(IntervalTarget, centre, gain, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Weighting, classes, scale)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TargetColumn, column, labels, centre, scale,
                                                has_numeric_labels, floor, placeholders)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Target, task, columns, positive, threshold,
                                                decision_weights)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TrainingRecord, training_skill, validation_skill,
                                                constant)

namespace {

constexpr std::string_view kFormat = "saltus model";

// A family of networks is "network" or "interval", and their tensors' names begin with it.
Json add_networks(std::string_view family, const std::vector<Network>& networks,
                  std::vector<Tensor>& tensors) {
  Json shapes;
  for (const Network& network : networks) {
    for (const Block& block : blocks_of(network.shape))
      tensors.push_back({fmt::format("{}{}.{}", family, shapes.size(), block.name()),
                         {block.rows, block.columns},
                         block.in(std::span(network.parameters))});
    shapes.push_back(network.shape);
  }
  return shapes;
}

std::vector<Network> read_networks(const Container& file, std::string_view family,
                                   const std::vector<Shape>& shapes) {
  std::vector<Network> networks;
  for (const Shape& shape : shapes) {
    Network network{shape, {}};
    network.parameters.reserve(std::min(parameter_count(shape), file.size()));
    for (const Block& block : blocks_of(shape))
      file.read(fmt::format("{}{}.{}", family, networks.size(), block.name()), block.size(),
                network.parameters);
    networks.push_back(std::move(network));
  }
  return networks;
}

Intervals read_intervals(const Container& file, const Json& content, const ModelData& model) {
  Intervals intervals{content.at("targets")};
  const std::vector<Shape> shapes = content.at("networks");
  const std::size_t targets = model.target.outputs();
  bool fits = !shapes.empty() && !model.target.has_classes() && intervals.targets.size() == targets;
  for (const Shape& shape : shapes) {
    check_shape(shape, shapes.size());
    fits = fits && !shape.embedding && shape.inputs == targets + model.encoder.starts[0].codes &&
           shape.outputs() == 2 * targets;
  }
  for (std::size_t t = 0; t < intervals.targets.size(); ++t) {
    intervals.targets[t].quantiles = file.read<double>(fmt::format("interval.quantiles{}", t));
    fits = fits && intervals.targets[t].quantiles.size() > 1;
  }
  if (!fits) file.reject("its intervals do not fit it");
  intervals.networks = read_networks(file, "interval", shapes);
  return intervals;
}

// What the model knows of its training rows.
void read_records(const Container& file, ModelData& model) {
  const std::size_t inputs = model.schema.inputs().size();
  if (file.has("importance")) file.read("importance", inputs, model.record.importance);
  if (!file.has("profile.edges")) return;
  file.read("profile.edges", inputs * Profile::kEdges, model.profile.edges);
  file.read("profile.counts", inputs * Profile::kBins, model.profile.counts);
}

void add_records(const ModelData& model, std::vector<Tensor>& tensors) {
  const std::size_t inputs = model.schema.inputs().size();
  if (!model.record.importance.empty())
    tensors.push_back({"importance", {inputs}, model.record.importance});
  if (model.profile.edges.empty()) return;
  tensors.push_back({"profile.edges", {inputs, Profile::kEdges}, model.profile.edges});
  tensors.push_back({"profile.counts", {inputs, Profile::kBins}, model.profile.counts});
}

// Versions 1 and 2 kept what training saw of a column in its feature, and only the resolved
// options.
void upgrade(Json& content) {
  Json& columns = content.at("schema").at("columns");
  for (Json& feature : content.at("encoder").at("features")) {
    Json& column = columns.at(feature.at("column").get<std::size_t>());
    for (const char* key : {"low", "high", "categories"}) column[key] = feature.at(key);
    column["typical"] = feature.at("fill");
    feature.update({{"kind", column.at("kind")}, {"columns", Json::array({feature.at("column")})}});
  }
  Json& given = content["given"] = content.at("options");
  // These two are errors beside any other loss, and a new search must be free to draw its options.
  if (given.at("loss") != "huber") given.erase("huber_delta");
  if (given.at("loss") != "quantile") given.erase("quantile");
  if (content.contains("search")) {
    for (const auto& drawn : content["search"].at("winners").at(0).items()) {
      if (drawn.key() != "loss") given.erase(drawn.key());
    }
  }
  content["weighting"] = Weighting();
}

bool fits(const Target& target, const Schema& schema) {
  const bool takes_one = is_one_choice(target.task);
  if (target.columns.empty() || (takes_one && target.columns.size() > 1) || target.positive > 1)
    return false;
  return std::all_of(target.columns.begin(), target.columns.end(), [&](const TargetColumn& entry) {
    const std::size_t labels = entry.labels.size();
    if (entry.column >= schema.columns.size()) return false;
    const Kind kind = schema.columns[entry.column].kind;
    return kind != Kind::ignored && (kind == Kind::category) == target.has_classes() &&
           (target.task == Task::multiclass ? labels >= 2 && labels <= limits::kClasses
                                            : labels == (target.has_classes() ? 2 : 0));
  });
}

// A checksum shows that a file is as it was written, but not that Saltus wrote it.
bool is_consistent(const ModelData& model, const std::vector<Shape>& shapes) {
  const auto is_column = [&](std::size_t c) { return c < model.schema.columns.size(); };
  const auto is_none_or = [](const auto& items, std::size_t size) {
    return items.empty() || items.size() == size;
  };
  const auto has_parent = [&](const SchemaColumn& c) {
    return !c.unit_of || (is_column(*c.unit_of) && !model.schema.columns[*c.unit_of].unit_of);
  };
  const auto exposure = model.schema.exposure();
  if (exposure && (model.schema.columns[*exposure].kind != Kind::number ||
                   model.schema.columns[*exposure].is_target || model.target.has_classes()))
    return false;
  if (shapes.empty() || !fits(model.target, model.schema) ||
      !is_none_or(model.weighting.classes, model.target.classes()) ||
      !is_none_or(model.target.decision_weights, model.target.classes()) ||
      !is_none_or(model.record.constant, model.target.outputs()) ||
      !std::ranges::all_of(model.continuation.blank_columns, is_column) ||
      !std::ranges::all_of(model.schema.columns, has_parent)) {
    return false;
  }
  return std::all_of(shapes.begin(), shapes.end(), [&](const Shape& shape) {
    const Embedding& needed = model.encoder.embedding;
    const Embedding given = shape.embedding.value_or(Embedding());
    if (given.ranks != needed.ranks || given.tables != needed.tables) return false;
    check_shape(shape, shapes.size());
    const bool is_softmax = shape.layers.back().activation == Activation::softmax;
    return shape.inputs == model.encoder.width() && is_none_or(shape.directions, shape.inputs) &&
           shape.outputs() == model.target.outputs() &&
           is_softmax == (model.target.task == Task::multiclass);
  });
}

ModelData read_model(const Container& file) {
  Json content = Json::parse(file.content());
  if (!content.contains("given")) upgrade(content);
  ModelData model;
  const Json& schema = content.at("schema");
  schema.at("columns").get_to(model.schema.columns);
  schema.at("has_header").get_to(model.schema.has_header);
  visit_read_options(model.schema.reading,
                     [&](const char* name, auto& field, const char* /*help*/) {
                       if (schema.contains(name)) schema[name].get_to(field);
                     });
  const Scaling scaling = content.at("encoder").at("scaling");
  Features features;
  for (const Json& fields : content["encoder"].at("features"))
    features.push_back(load_feature(fields, &file, features.size(), model.schema, scaling));
  model.encoder = {features, scaling, model.schema};
  content.at("target").get_to(model.target);
  content.at("options").get_to(model.settings);
  content.at("given").get_to(model.given);
  content.at("weighting").get_to(model.weighting);
  model.continuation.encoder_rows = content.value("encoder_rows", std::size_t{0});
  model.continuation.blank_columns = content.value("blank_columns", std::vector<std::size_t>());
  content.at("record").get_to(model.record);
  if (content.contains("search")) content.at("search").get_to(model.search);
  const auto shapes = content.at("networks").get<std::vector<Shape>>();
  if ((model.search && model.search->winners.empty()) || !is_consistent(model, shapes))
    file.reject("its parts do not fit together");
  model.networks = read_networks(file, "network", shapes);
  if (content.contains("intervals"))
    model.intervals = read_intervals(file, content["intervals"], model);
  read_records(file, model);
  for (std::size_t n = 0; n < shapes.size() && content.contains("steps"); ++n) {
    LearnerState<float>& state = model.continuation.optimizers.emplace_back();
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
  Json content = {
      {"schema", {{"columns", model.schema.columns}, {"has_header", model.schema.has_header}}},
      {"encoder", {{"scaling", model.encoder.scaling}}},
      {"target", model.target},
      {"options", model.settings},
      {"given", model.given},
      {"weighting", model.weighting},
      {"record", model.record}};
  visit_read_options(model.schema.reading,
                     [&](const char* name, const auto& field, const char* /*help*/) {
                       if (field != std::decay_t<decltype(field)>())
                         content["schema"][name] = field;
                     });
  if (model.search) content["search"] = model.search;
  std::vector<Tensor> tensors;
  for (const auto& feature : model.encoder.features) {
    Json& all = content["encoder"]["features"];
    const std::size_t before = tensors.size();
    Json fields = feature->save(tensors);
    fields.update({{"kind", feature->kind()}, {"columns", feature->columns}});
    for (Tensor& tensor : std::span(tensors).subspan(before))
      tensor.name = fmt::format("feature{}.{}", all.size(), tensor.name);
    all.push_back(std::move(fields));
  }
  content["networks"] = add_networks("network", model.networks, tensors);
  if (const auto& intervals = model.intervals) {
    content["intervals"] = {{"targets", intervals->targets},
                            {"networks", add_networks("interval", intervals->networks, tensors)}};
    for (std::size_t t = 0; const IntervalTarget& target : intervals->targets)
      tensors.push_back(
          {fmt::format("interval.quantiles{}", t++), {target.quantiles.size()}, target.quantiles});
  }
  add_records(model, tensors);
  const Continuation& more = model.continuation;
  if (!more.optimizers.empty())
    content.update({{"encoder_rows", more.encoder_rows}, {"blank_columns", more.blank_columns}});
  for (std::size_t n = 0; n < more.optimizers.size(); ++n) {
    const LearnerState<float>& state = more.optimizers[n];
    content["steps"].push_back(state.steps);
    tensors.push_back({fmt::format("network{}.first_moments", n),
                       {state.first_moments.size()},
                       state.first_moments});
    tensors.push_back({fmt::format("network{}.second_moments", n),
                       {state.second_moments.size()},
                       state.second_moments});
  }
  return write_container(kFormat, content.dump(), std::move(tensors));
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
