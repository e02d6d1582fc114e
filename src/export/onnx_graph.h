// Writes an ONNX graph: IR version 7, opset 13 and ai.onnx.ml 2.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace saltus::onnx {

/// The values of TensorProto.DataType.
enum class Type : std::int32_t { float32 = 1, int64 = 7, string = 8, float64 = 11 };

using Ints = std::vector<std::int64_t>;
using Attributes =
    std::map<std::string, std::variant<std::int64_t, Ints, std::vector<std::string>>>;

class Graph {
 public:
  /// Inner names begin with `prefix`, which no input's name may do.
  explicit Graph(std::string prefix) : prefix_(std::move(prefix)) {}

  /// Both are [N], or [N, columns].
  void input(const std::string& name, Type type, std::size_t columns = 0);
  void output(const std::string& name, const std::string& value, Type type,
              std::size_t columns = 0);

  /// These return the name of the new value. A constant with no shape is a scalar.
  std::string node(const std::string& type, const std::vector<std::string>& inputs,
                   const Attributes& attributes = {});
  std::string floats(std::span<const float> values, const Ints& shape) {
    return constant(Type::float32, std::as_bytes(values), shape);
  }
  std::string doubles(std::span<const double> values) {
    return constant(Type::float64, std::as_bytes(values), {std::ssize(values)});
  }
  std::string ints(const Ints& values) {
    return constant(Type::int64, std::as_bytes(std::span(values)), {std::ssize(values)});
  }
  std::string scalar(float value) { return floats({&value, 1}, {}); }
  std::string scalar(double value) {
    return constant(Type::float64, std::as_bytes(std::span(&value, 1)), {});
  }
  std::string cast(const std::string& value, Type type) {
    return node("Cast", {value}, {{"to", static_cast<std::int64_t>(type)}});
  }

  /// The bytes of a ModelProto.
  std::string model(const std::map<std::string, std::string>& metadata) const;

 private:
  std::string constant(Type type, std::span<const std::byte> bytes, const Ints& shape);
  void write_node(const std::string& type, const std::vector<std::string>& inputs,
                  const std::string& output, const Attributes& attributes);
  std::string new_name() { return prefix_ + std::to_string(names_++); }

  std::string prefix_;
  std::size_t names_ = 0;
  std::string bytes_;  // of the GraphProto
};

}  // namespace saltus::onnx
