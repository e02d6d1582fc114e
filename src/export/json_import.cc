// A network written by hand, or exported as JSON. docs/deployment.md has the keys.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "base/fail.h"
#include "base/json.h"
#include "base/limits.h"
#include "model/model_data.h"
#include "saltus/exchange.h"
#include "train/recipes.h"

namespace saltus {
namespace {

// A value that knows its own path, such as layers[0].weights, for messages.
class Node {
 public:
  Node(const Json& value, std::string path) : value_(value), path_(std::move(path)) {}

  [[noreturn]] void reject(std::string_view why) const {
    fail("{} {}.", path_.empty() ? "the top level" : quote(path_), why);
  }
  bool has(const char* key) const { return value_.is_object() && value_.contains(key); }

  Node operator[](const char* key) const {
    const std::string path = path_.empty() ? key : path_ + '.' + key;
    if (!has(key)) Node(value_, path).reject("is missing");
    return {value_[key], path};
  }

  /// A misspelt key must not pass for an absent one.
  void allow(std::initializer_list<std::string_view> keys) const {
    if (!value_.is_object()) reject("must be an object");
    for (const auto& item : value_.items()) {
      if (std::count(keys.begin(), keys.end(), item.key()) > 0) continue;
      reject(fmt::format("has the key {}, which is not one of {}", quote(item.key()),
                         fmt::join(keys.begin(), keys.end(), ", ")));
    }
  }

  std::vector<Node> items() const {
    if (!value_.is_array() || value_.empty()) reject("must be a list that is not empty");
    std::vector<Node> nodes;
    for (const Json& item : value_)
      nodes.emplace_back(item, fmt::format("{}[{}]", path_, nodes.size()));
    return nodes;
  }

  template <class T>
  T as() const {
    try {
      return value_.get<T>();
    } catch (const Json::exception& error) {
      const std::string_view message = error.what();
      reject(fmt::format("is wrong: its {}", message.substr(message.find(' ') + 1)));
    } catch (const UsageError& error) {
      fail("{}: {}", quote(path_), error.what());
    }
  }

  template <class T>
  void read(const char* key, T& field) const {
    if (has(key)) field = (*this)[key].template as<T>();
  }

  template <class T>
  T value_or(const char* key, T value) const {
    read(key, value);
    return value;
  }

  void append_floats(std::size_t count, std::vector<float>& values) const {
    const auto numbers = as<std::vector<double>>();
    if (numbers.size() != count)
      reject(fmt::format("must hold {}, not {}", counted(count, "number"), numbers.size()));
    for (const double number : numbers) {
      if (!std::isfinite(values.emplace_back(static_cast<float>(number))))
        reject("holds a number too large for float32");
    }
  }

  std::vector<std::string> distinct_texts() const {
    auto texts = as<std::vector<std::string>>();
    if (texts.empty() || std::set(texts.begin(), texts.end()).size() != texts.size())
      reject("must list distinct texts");
    return texts;
  }

 private:
  const Json& value_;
  std::string path_;
};

class Importer {
 public:
  explicit Importer(const Node& root) {
    root.allow({"task", "inputs", "targets", "layers", "threshold", "positive", "scaling",
                "leaky_slope", "columns", "header", "missing"});
    model_.target.task = root["task"].as<Task>();
    root.read("scaling", model_.encoder.scaling);
    root.read("header", model_.schema.has_header);
    root.read("missing", model_.schema.reading.missing);
    if (root.has("columns")) {
      for (const std::string& name : root["columns"].distinct_texts())
        model_.schema.columns.push_back({name, Kind::ignored, ""});
    }
    Features features;
    for (const Node& input : root["inputs"].items())
      features.push_back(load_feature(stored_form(input), nullptr, features.size(), model_.schema,
                                      model_.encoder.scaling));
    model_.encoder = {features, model_.encoder.scaling, model_.schema};
    for (const Node& target : root["targets"].items()) add_target(target);
    finish_target(root);
    add_network(root);
    note_options();
  }

  Model model() && { return Model(std::move(model_)); }

 private:
  std::size_t add_column(const Node& name, Kind kind) {
    auto& columns = model_.schema.columns;
    const auto text = name.as<std::string>();
    const auto index =
        static_cast<std::size_t>(std::find_if(columns.begin(), columns.end(),
                                              [&](const auto& c) { return c.name == text; }) -
                                 columns.begin());
    if (index == columns.size()) columns.push_back({text, Kind::ignored, ""});
    if (columns[index].kind != Kind::ignored) name.reject("names a column for the second time");
    if (columns.size() > limits::kColumns) name.reject("is past the limit on columns");
    columns[index].kind = kind;
    return index;
  }

  // Adds the input's column, and returns its feature as a model file would have it.
  Json stored_form(const Node& node) {
    const Kind kind = node.has("categories") ? Kind::category
                      : node.has("periods")  ? Kind::date
                                             : Kind::number;
    const std::size_t index = add_column(node["name"], kind);
    SchemaColumn& column = model_.schema.columns[index];
    const bool flags_missing = node.value_or("flags_missing", false);
    Json fields = {
        {"kind", kind}, {"columns", Json::array({index})}, {"flags_missing", flags_missing}};
    if (kind == Kind::category) {
      node.allow({"name", "categories", "shares", "flags_missing"});
      column.categories = node["categories"].distinct_texts();
      const std::size_t width = column.categories.size() + (flags_missing ? 1 : 0);
      std::vector<float> shares;
      if (node.has("shares")) node["shares"].append_floats(width, shares);
      shares.resize(width, 1 / static_cast<float>(width));
      fields["shares"] = shares;
      return fields;
    }
    node.allow({"name", "centre", "gain", "fill", "flags_missing", "low", "high", "periods",
                "format", "unit"});
    node.read("unit", column.unit);
    const auto periods = node.value_or("periods", std::vector<double>());
    if (std::ranges::any_of(periods, [](double p) { return p < 1; }))
      node["periods"].reject("must be seconds, of 1 or more");
    const double centre = node.value_or("centre", 0.0);
    const double gain = node.value_or("gain", 1.0);
    if (model_.encoder.scaling == Scaling::none && (centre != 0 || gain != 1))
      node.reject("has a centre or a gain, but 'scaling' is none");
    node.read("format", column.format);
    column.typical = node.value_or("fill", centre);
    column.low = node.value_or("low", std::numeric_limits<double>::lowest());
    column.high = node.value_or("high", std::numeric_limits<double>::max());
    fields.update(
        {{"centre", centre}, {"gain", gain}, {"fill", column.typical}, {"periods", periods}});
    return fields;
  }

  void add_target(const Node& node) {
    const bool has_classes = model_.target.has_classes();
    TargetColumn& target = model_.target.columns.emplace_back();
    target.column = add_column(node["name"], has_classes ? Kind::category : Kind::number);
    model_.schema.columns[target.column].is_target = true;
    if (!has_classes) {
      node.allow({"name", "centre", "scale", "floor"});
      node.read("floor", target.floor);
      node.read("centre", target.centre);
      return node.read("scale", target.scale);
    }
    node.allow({"name", "labels", "numeric", "class_weights"});
    node.read("class_weights", model_.target.decision_weights);
    node.read("numeric", target.has_numeric_labels);
    target.labels = node["labels"].distinct_texts();
    const std::size_t most = model_.target.task == Task::multiclass ? limits::kClasses : 2;
    if (target.labels.size() < 2 || target.labels.size() > most)
      node["labels"].reject("has too few or too many for the task");
    if (node.has("class_weights") && model_.target.decision_weights.size() != target.labels.size())
      node["class_weights"].reject("must have one number for each label");
  }

  void finish_target(const Node& root) {
    Target& target = model_.target;
    const bool takes_one = is_one_choice(target.task);
    if (takes_one && target.columns.size() > 1)
      root["targets"].reject("must list one target for this task");
    root.read("threshold", target.threshold);
    if (target.threshold < 0 || target.threshold > 1)
      root["threshold"].reject("must be from 0 to 1");
    if (!root.has("positive")) return;
    const auto& labels = target.columns[0].labels;
    target.positive = std::find(labels.begin(), labels.end(), root["positive"].as<std::string>()) -
                      labels.begin();
    if (target.task != Task::binary || target.positive > 1)
      root["positive"].reject("must be a binary task's label");
  }

  void add_layer(const Node& node, bool is_last, Network& network) const {
    node.allow({"activation", "weights", "biases", "blend"});
    Shape& shape = network.shape;
    const std::vector<Node> rows = node["weights"].items();
    const std::size_t inputs = shape.fan_in(shape.layers.size());
    if (rows.size() != inputs)
      node["weights"].reject(
          fmt::format("must have {}, one for each input", counted(inputs, "row")));
    Layer layer = hidden_layer(is_last ? model_.target.outputs() : rows[0].items().size(),
                               node["activation"].as<Activation>());
    layer.blended = layer.blended || node.has("blend");
    for (const Node& row : rows) row.append_floats(layer.units, network.parameters);
    if (node.has("biases")) {
      node["biases"].append_floats(layer.units, network.parameters);
    } else if (shape.bias) {
      network.parameters.resize(network.parameters.size() + layer.units);
    }
    if (layer.blended) node["blend"].append_floats(layer.units, network.parameters);
    const bool is_softmax = layer.activation == Activation::softmax;
    const bool suits =
        is_last
            ? !layer.blended && (model_.target.has_classes()
                                     ? layer.activation == output_for_classes(model_.target.task)
                                     : !is_softmax)
            : !is_output_only(layer.activation);
    if (!suits) node["activation"].reject("does not suit this layer and task");
    shape.layers.push_back(layer);
  }

  void add_network(const Node& root) {
    Network network{{.inputs = model_.encoder.width()}, {}};
    const std::vector<Node> layers = root["layers"].items();
    network.shape.bias = std::any_of(layers.begin(), layers.end(),
                                     [](const Node& layer) { return layer.has("biases"); });
    root.read("leaky_slope", network.shape.leaky_slope);
    if (std::abs(network.shape.leaky_slope) > 1) root["leaky_slope"].reject("must be from -1 to 1");
    for (const Node& layer : layers) add_layer(layer, &layer == &layers.back(), network);
    check_shape(network.shape, 1);
    model_.networks.push_back(std::move(network));
  }

  // The settings that would give this shape, so that partial_fit can go on from it.
  void note_options() {
    const Shape& shape = model_.networks[0].shape;
    TrainOptions given{.recipe = Recipe::plain,
                       .scaling = model_.encoder.scaling,
                       .layers = std::vector<int>(),
                       .leaky_slope = shape.leaky_slope,
                       .bias = shape.bias};
    for (const Layer& layer : std::span(shape.layers).first(shape.layers.size() - 1)) {
      given.layers->push_back(static_cast<int>(layer.units));
      (given.activation ? *given.activation : given.activation.emplace())
          .push_back(layer.activation);
    }
    for (const TargetColumn& target : model_.target.columns)
      given.target.push_back(model_.schema.columns[target.column].name);
    model_.settings = resolve(model_.given = given, {0, model_.target.task});
  }

  ModelData model_;
};

}  // namespace

Model import_json(std::string_view text, const std::string& name) {
  try {
    const Json document = Json::parse(text);
    return Importer(Node(document, "")).model();
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    fail("{} is not JSON: {}", name, printable(message.substr(message.find(' ') + 1)));
  } catch (const Error& error) {
    fail("{}: {}", name, error.message().marked());
  }
}

}  // namespace saltus
