#include "export/onnx_graph.h"

#include <protozero/pbf_writer.hpp>

namespace saltus::onnx {
namespace {

using Writer = protozero::pbf_writer;

// Field numbers, from onnx.proto.
// clang-format off
enum ModelField { kIrVersion = 1, kProducer = 2, kGraph = 7, kOpset = 8, kMetadata = 14 };
enum GraphField { kNode = 1, kGraphName = 2, kInitializer = 5, kInput = 11, kOutput = 12 };
enum NodeField { kNodeInput = 1, kNodeOutput = 2, kOpType = 4, kAttribute = 5, kDomain = 7 };
enum AttributeField { kAttributeName = 1, kInt = 3, kInts = 8, kStrings = 9, kAttributeType = 20 };
enum AttributeType { kIntType = 2, kIntsType = 7, kStringsType = 8 };
enum TensorField { kDims = 1, kDataType = 2, kTensorName = 8, kRawData = 9 };
// clang-format on

// ValueInfoProto{name, type: {tensor_type: {elem_type, shape: {dim: {value | param}…}}}}
void write_value_info(Writer& graph, GraphField field, const std::string& name, Type type,
                      std::size_t columns) {
  Writer info(graph, field);
  info.add_string(1, name);
  Writer any_type(info, 2);
  Writer tensor(any_type, 1);
  tensor.add_int32(1, static_cast<std::int32_t>(type));
  Writer shape(tensor, 2);
  Writer(shape, 1).add_string(2, "N");
  if (columns > 0) Writer(shape, 1).add_int64(1, static_cast<std::int64_t>(columns));
}

void write_attribute(Writer& node, const Attributes::value_type& entry) {
  Writer attribute(node, kAttribute);
  attribute.add_string(kAttributeName, entry.first);
  if (const auto* one = std::get_if<std::int64_t>(&entry.second)) {
    attribute.add_int64(kInt, *one);
    attribute.add_enum(kAttributeType, kIntType);
  } else if (const auto* several = std::get_if<Ints>(&entry.second)) {
    for (const std::int64_t value : *several) attribute.add_int64(kInts, value);
    attribute.add_enum(kAttributeType, kIntsType);
  } else {
    for (const std::string& text : std::get<2>(entry.second)) attribute.add_bytes(kStrings, text);
    attribute.add_enum(kAttributeType, kStringsType);
  }
}

}  // namespace

void Graph::input(const std::string& name, Type type, std::size_t columns) {
  Writer graph(bytes_);
  write_value_info(graph, kInput, name, type, columns);
}

void Graph::output(const std::string& name, const std::string& value, Type type,
                   std::size_t columns) {
  if (columns > 0) write_node("Identity", {value}, name, {});
  if (columns == 0) write_node("Squeeze", {value, ints({1})}, name, {});
  Writer graph(bytes_);
  write_value_info(graph, kOutput, name, type, columns);
}

void Graph::write_node(const std::string& type, const std::vector<std::string>& inputs,
                       const std::string& output, const Attributes& attributes) {
  Writer graph(bytes_);
  Writer node(graph, kNode);
  for (const std::string& input : inputs) node.add_string(kNodeInput, input);
  node.add_string(kNodeOutput, output);
  node.add_string(kOpType, type);
  for (const auto& attribute : attributes) write_attribute(node, attribute);
  if (type == "LabelEncoder") node.add_string(kDomain, "ai.onnx.ml");
}

std::string Graph::node(const std::string& type, const std::vector<std::string>& inputs,
                        const Attributes& attributes) {
  std::string name = new_name();
  write_node(type, inputs, name, attributes);
  return name;
}

std::string Graph::constant(Type type, std::span<const std::byte> bytes, const Ints& shape) {
  std::string name = new_name();
  Writer graph(bytes_);
  Writer tensor(graph, kInitializer);
  for (const std::int64_t size : shape) tensor.add_int64(kDims, size);
  tensor.add_int32(kDataType, static_cast<std::int32_t>(type));
  tensor.add_string(kTensorName, name);
  tensor.add_bytes(kRawData, reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return name;
}

std::string Graph::model(const std::map<std::string, std::string>& metadata) const {
  std::string graph = bytes_;
  Writer(graph).add_string(kGraphName, "saltus");
  std::string bytes;
  Writer model(bytes);
  model.add_int64(kIrVersion, 7);
  model.add_string(kProducer, "saltus");
  model.add_message(kGraph, graph);
  for (const auto& [domain, version] : std::map<std::string, int>{{"", 13}, {"ai.onnx.ml", 2}}) {
    Writer opset(model, kOpset);
    opset.add_string(1, domain);
    opset.add_int64(2, version);
  }
  for (const auto& [key, value] : metadata) {
    Writer entry(model, kMetadata);
    entry.add_string(1, key);
    entry.add_string(2, value);
  }
  return bytes;
}

}  // namespace saltus::onnx
