// A value of an ONNX graph whose arithmetic adds nodes.
#pragma once

#include "export/onnx_graph.h"

namespace saltus::onnx {

template <class T>
struct Term {
  Graph* graph;
  std::string name;

  Term apply(const char* type, std::vector<std::string> more = {},
             const onnx::Attributes& attributes = {}) const {
    more.insert(more.begin(), name);
    return {graph, graph->node(type, more, attributes)};
  }
  std::string constant(double value) const { return graph->scalar(static_cast<T>(value)); }

  Term operator+(const Term& other) const { return apply("Add", {other.name}); }
  Term operator-(const Term& other) const { return apply("Sub", {other.name}); }
  Term operator*(const Term& other) const { return apply("Mul", {other.name}); }
  Term operator/(const Term& other) const { return apply("Div", {other.name}); }
  Term operator+(double value) const { return apply("Add", {constant(value)}); }
  Term operator*(double value) const { return apply("Mul", {constant(value)}); }
  Term clip(double low, double high) const {
    return apply("Clip", {constant(low), constant(high)});
  }
  Term relu() const { return apply("Relu"); }
  Term sigmoid() const { return apply("Sigmoid"); }
  Term tanh() const { return apply("Tanh"); }
  Term softplus() const { return apply("Softplus"); }
  Term erf() const { return apply("Erf"); }
  Term exp() const { return apply("Exp"); }
  Term sin() const { return apply("Sin"); }
  Term abs() const { return apply("Abs"); }
  Term<float> to_float() const { return {graph, graph->cast(name, Type::float32)}; }
};

}  // namespace saltus::onnx
