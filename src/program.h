// A model as one list of operations on a row, from raw cells to the prediction. The features, the
// networks and the target each add their own, and each export format is written from the list.
#pragma once

#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "table/schema.h"

namespace saltus {
namespace op {

using Value = std::size_t;  // the position of the operation that gives it
using Floats = std::span<const float>;

// These three give a double. `input` is a position in Program::inputs.

/// NaN if it is missing.
struct ReadNumber {
  std::size_t input;
  std::vector<double> markers;  // also missing
};
struct Fill {
  Value number;
  double fill;
};

/// `sign` is '-', '/' or '*'. A result that is not finite becomes NaN.
struct Arithmetic {
  Value left, right;
  char sign;
};

// The rest give floats.

/// The position of the row's key among the sorted `keys`, or their count. Each part is a code or a
/// filled number. The key starts at 0, and for each part becomes
/// fmod(key × kFactor + floor(part), kModulus), with the part held within ±kLimit.
struct FindGroup {
  static constexpr double kFactor = 2'097'143, kModulus = 2'147'483'647, kLimit = 1e15;

  std::vector<Value> parts;
  std::span<const double> keys;
};
/// A text's scores and its length, as in features/text.cc. `code` tells whether it is missing.
struct ScoreText {
  std::size_t input;
  Value code;
  Floats keys, table;
  bool has_grams;
};

struct FlagMissing {
  Value number;
};
/// z = (number - centre) × gain, held within ±limit; if it is squashed, z / √(1 + z²/9).
struct Standardise {
  Value number;
  double centre, gain, limit;
  bool squashes;
};
/// The cosine and sine of 2π number / period.
struct Cycle {
  Value number;
  double period;
};
struct Interpolate {
  Value number;
  std::span<const double> knots;
  Floats ranks;
};
/// The category's position; then one code for missing, and one for unknown.
struct ReadCode {
  std::size_t input;
};
/// A code past the last share gives the shares themselves.
struct OneHot {
  Value code;
  Floats shares;
};
struct Concatenate {
  std::vector<Value> parts;
};
struct Slice {
  Value from;
  std::size_t first;
};
/// The periodic and piecewise-linear parts of an Embedding. Without steps, `step_values` is empty.
struct EmbedRanks {
  Value ranks;
  Floats frequencies, phases, mix, step_values;
  std::size_t steps;
};
struct LookUp {
  Value code;
  Floats table;
};
struct Scale {
  Value values;
  Floats factors;
};
/// The biases may be empty.
struct Dense {
  Value values;
  Floats weights, biases;
};
/// sum + blend × (f(sum) - sum), or f(sum) if there are no blends.
struct Activate {
  Value sums;
  Activation activation;
  double leaky_slope;
  Floats blends;
};
struct Softmax {
  Value sums;
};
struct Mean {
  std::vector<Value> parts;
};
/// Both classes' probabilities, from that of the class at `positive`.
struct BothClasses {
  Value probability;
  std::size_t positive;
};

// One of these three gives the prediction.
/// centre + scale × output, as doubles, but no less than the floor; then times any exposure.
struct Unscale {
  Value outputs;
  std::vector<double> centres, scales, floors;
  std::optional<Value> exposure;
};
/// The position of the largest probability, times its weight if there are any.
struct ArgMax {
  Value probabilities;
  std::span<const double> weights;
};
/// The position `positive` where a probability reaches the threshold, and otherwise the other one.
struct Threshold {
  Value probabilities;
  double threshold;
  std::size_t positive;
};

// These two serve intervals.

/// One target's prediction, as a double.
struct Pick {
  Value prediction;
  std::size_t target;
};
/// Each target's lower bound, for side 0, or its upper one: prediction + factor × distance, held
/// within the limits, but never past the prediction.
struct Bound {
  Value prediction = 0;
  Value distances = 0;  // [targets, sides]
  std::vector<std::array<double, 2>> factors{}, limits{};
  std::size_t side = 0;
};

}  // namespace op

struct Network;

struct Operation {
  std::variant<op::ReadNumber, op::Fill, op::Arithmetic, op::FindGroup, op::ScoreText,
               op::FlagMissing, op::Standardise, op::Cycle, op::Interpolate, op::ReadCode,
               op::OneHot, op::Concatenate, op::Slice, op::EmbedRanks, op::LookUp, op::Scale,
               op::Dense, op::Activate, op::Softmax, op::Mean, op::BothClasses, op::Unscale,
               op::ArgMax, op::Threshold, op::Pick, op::Bound>
      what;
  std::size_t width = 1;
};

/// It borrows from the model. The operations up to `row` encode the cells. Each network's follow,
/// use nothing earlier but the row, and end at its output. The rest decode the networks' mean.
struct Program {
  explicit Program(const Schema& schema);

  template <class What>
  op::Value add(What what, std::size_t width = 1) {
    operations.push_back({std::move(what), width});
    return operations.size() - 1;
  }
  bool is_code(op::Value cell) const {
    return std::holds_alternative<op::ReadCode>(operations[cell].what);
  }
  op::Value concatenate(const std::vector<op::Value>& parts);
  /// Returns its outputs.
  op::Value add_network(const Network& network, op::Value values);

  std::vector<const SchemaColumn*> inputs;
  std::map<std::size_t, op::Value> cells;  // each input's number or code, by its schema column
  std::vector<std::map<std::string, std::int64_t>> codes;  // of each input's known spellings
  std::vector<Operation> operations;
  op::Value row = 0;
  std::vector<op::Value> outputs;
  op::Value prediction = 0;
  std::optional<op::Value> probabilities;
  std::vector<op::Value> bounds;  // none, or the lower and the upper
};

struct ModelData;
/// With intervals, if a level is given.
Program lower(const ModelData& model, std::optional<double> level);

/// An activation in arithmetic that every format has, for an expression type `E` that writes it.
template <class E>
E activation_formula(Activation activation, const E& x, double leaky_slope) {
  using A = Activation;
  const auto elu = [&](double alpha) { return x.relu() + ((x - x.relu()).exp() + -1.0) * alpha; };
  const auto hard_sigmoid = [&] { return (x * (1.0 / 6) + 0.5).clip(0, 1); };
  switch (activation) {
    case A::sigmoid:
      return x.sigmoid();
    case A::tanh:
      return x.tanh();
    case A::relu:
    case A::prelu:
      return x.relu();
    case A::leaky_relu:
      return x.relu() + (x - x.relu()) * leaky_slope;
    case A::elu:
      return elu(1);
    case A::selu:
      return elu(1.6732632423543772) * 1.0507009873554805;
    case A::gelu:
      return x * ((x * 0.7071067811865476).erf() + 1.0) * 0.5;
    case A::silu:
      return x * x.sigmoid();
    case A::mish:
      return x * x.softplus().tanh();
    case A::softplus:
      return x.softplus();
    case A::softsign:
      return x / (x.abs() + 1.0);
    case A::hard_sigmoid:
      return hard_sigmoid();
    case A::hard_tanh:
      return x.clip(-1, 1);
    case A::hard_swish:
      return x * hard_sigmoid();
    case A::sine:
      return x.sin();
    case A::exp:
      return x.clip(-104, 80).exp();
    case A::identity:
    case A::softmax:
      break;
  }
  return x;
}

}  // namespace saltus
