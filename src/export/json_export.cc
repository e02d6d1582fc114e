// A plain network as JSON that a person can read and change. json_import.cc takes it back.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "base/fail.h"
#include "base/json.h"
#include "model/model_data.h"
#include "saltus/exchange.h"
#include "table/cells.h"

namespace saltus {
namespace {

using Ordered = nlohmann::ordered_json;

// 0.3 and not 0.30000001192092896, wherever that reads back as the same float.
Ordered shortest(std::span<const float> values) {
  Ordered numbers = Ordered::array();
  for (const float value : values) {
    double brief = 0;
    parse_bare_number(fmt::format("{}", value), '.', brief);
    numbers.push_back(static_cast<float>(brief) == value ? brief : value);
  }
  return numbers;
}

// The feature's stored fields, and what training saw of its column.
Ordered input_json(const Feature& feature, const SchemaColumn& column) {
  std::vector<Tensor> none;
  Ordered json = {{"name", column.name}};
  json.update(Ordered(feature.save(none)));
  if (json["flags_missing"] == false) json.erase("flags_missing");
  if (column.kind == Kind::category) {
    json.update({{"categories", column.categories},
                 {"shares", shortest(json["shares"].get<std::vector<float>>())}});
    return json;
  }
  if (column.high < std::numeric_limits<double>::max())
    json.update({{"low", column.low}, {"high", column.high}});
  if (!column.unit.empty()) json["unit"] = column.unit;
  if (!column.format.empty()) json["format"] = column.format;
  return json;
}

Ordered layer_json(const Network& network, std::size_t index) {
  const Layer& layer = network.shape.layers[index];
  Ordered json = {{"activation", layer.activation}};
  const std::span<const float> weights = network.block(Role::weight, index);
  for (std::size_t first = 0; first < weights.size(); first += layer.units) {
    json["weights"].push_back(shortest(weights.subspan(first, layer.units)));
  }
  if (network.shape.bias) json["biases"] = shortest(network.block(Role::bias, index));
  if (layer.blended) json["blend"] = shortest(network.block(Role::blend, index));
  return json;
}

// Indented, but with each list of plain values on one line.
std::string laid_out(const Ordered& json, const std::string& indent) {
  if (!json.is_structured()) return json.dump(-1, ' ', true);
  const bool is_flat = std::none_of(json.begin(), json.end(),
                                    [](const Ordered& item) { return item.is_structured(); });
  std::vector<std::string> parts;
  for (const auto& item : json.items()) {
    parts.push_back((json.is_object() ? '"' + item.key() + "\": " : "") +
                    laid_out(item.value(), indent + "  "));
  }
  const std::string inner = is_flat ? "" : '\n' + indent + "  ";
  return fmt::format("{}{}{}{}{}", json.is_object() ? '{' : '[', inner,
                     fmt::join(parts, is_flat ? ", " : ',' + inner), is_flat ? "" : '\n' + indent,
                     json.is_object() ? '}' : ']');
}

}  // namespace

Export export_json(const Model& model) {
  const ModelData& parts = model.data();
  const Network& network = parts.networks[0];
  const Target& target = parts.target;
  if (parts.networks.size() > 1 || network.shape.embedding) {
    fail("JSON holds one network without embeddings. Train with {}, or export to .onnx or .h.",
         option("recipe", "plain"));
  }
  if (std::ranges::any_of(parts.schema.columns, &SchemaColumn::has_units))
    fail("JSON cannot hold a column with several units. Export to .onnx or .h.");
  if (parts.schema.exposure()) fail("JSON cannot hold an exposure. Export to .onnx or .h.");
  Ordered json = {{"task", target.task}, {"scaling", parts.encoder.scaling}};
  if (target.task == Task::binary) json["positive"] = model.labels()[target.positive];
  if (has_threshold(target.task)) json["threshold"] = target.threshold;
  if (!parts.schema.has_header) json["header"] = false;
  if (const Names& missing = parts.schema.reading.missing; !missing.empty())
    json["missing"] = missing;
  for (const SchemaColumn& column : parts.schema.columns) json["columns"].push_back(column.name);
  for (const auto& feature : parts.encoder.features)
    json["inputs"].push_back(input_json(*feature, parts.schema.columns[feature->columns[0]]));
  for (const TargetColumn& column : target.columns) {
    Ordered entry = {{"name", parts.schema.columns[column.column].name}};
    entry.update(target.has_classes()
                     ? Ordered{{"labels", column.labels}, {"numeric", column.has_numeric_labels}}
                     : Ordered{{"centre", column.centre}, {"scale", column.scale}});
    if (column.floor) entry["floor"] = *column.floor;
    if (!target.decision_weights.empty()) entry["class_weights"] = target.decision_weights;
    json["targets"].push_back(entry);
  }
  json["leaky_slope"] = network.shape.leaky_slope;
  for (std::size_t l = 0; l < network.shape.layers.size(); ++l)
    json["layers"].push_back(layer_json(network, l));
  return {laid_out(json, "") + '\n', {"saltus import turns it back into a model."}};
}

}  // namespace saltus
