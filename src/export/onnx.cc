// Each operation as ONNX nodes. Every value is [N, width].
#include <algorithm>
#include <numbers>

#include "base/fail.h"
#include "base/json.h"
#include "export/notes.h"
#include "export/onnx_graph.h"
#include "model/model_data.h"

namespace saltus {
namespace {

using onnx::Graph;
using onnx::Ints;
using onnx::Type;

constexpr double kTurn = 2 * std::numbers::pi;

// A value of the graph whose arithmetic adds nodes.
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

std::string unused_prefix(const Names& taken) {
  std::string prefix = "_";
  const auto begins = [&](const std::string& name) { return name.starts_with(prefix); };
  while (std::any_of(taken.begin(), taken.end(), begins)) prefix += '_';
  return prefix;
}

class OnnxWriter {
 public:
  OnnxWriter(const Model& model, const ExportOptions& options)
      : model_(model),
        program_(lower(model.data(), options.interval)),
        names_(model.features()),
        graph_(unused_prefix(names_)) {}

  Export write() {
    Export result{"", matching_notes(program_)};
    for (std::size_t i = 0; i < names_.size(); ++i) add_input(i, result.notes);
    for (const Operation& operation : program_.operations) {
      width_ = static_cast<std::int64_t>(operation.width);
      values_.push_back(std::visit([&](const auto& what) { return emit(what); }, operation.what));
    }
    const std::size_t targets = program_.operations[program_.prediction].width;
    graph_.output("prediction", values_[program_.prediction],
                  program_.probabilities ? Type::int64 : Type::float64, targets > 1 ? targets : 0);
    for (std::size_t side = 0; side < program_.bounds.size(); ++side)
      graph_.output(side == 0 ? "lower" : "upper", values_[program_.bounds[side]], Type::float64,
                    targets > 1 ? targets : 0);
    if (const auto chances = program_.probabilities)
      graph_.output("probabilities", values_[*chances], Type::float32,
                    program_.operations[*chances].width);
    result.bytes = graph_.model(metadata());
    if (model_.task() != Task::regression)
      result.notes.emplace_back("'prediction' is a position in the metadata's 'labels'.");
    return result;
  }

 private:
  Term<float> single(op::Value value) { return {&graph_, values_[value]}; }
  Term<double> precise(op::Value value) { return {&graph_, values_[value]}; }
  Term<float> table(op::Floats values, const Ints& shape) {
    return {&graph_, graph_.floats(values, shape)};
  }
  std::string column(const std::string& value) {
    return graph_.node("Unsqueeze", {value, graph_.ints({1})});
  }
  std::string join(const std::vector<std::string>& parts) {
    return graph_.node("Concat", parts, {{"axis", 1}});
  }

  std::vector<std::string> names_of(const std::vector<op::Value>& parts) {
    std::vector<std::string> names(parts.size());
    std::transform(parts.begin(), parts.end(), names.begin(),
                   [&](op::Value part) { return values_[part]; });
    return names;
  }

  void add_input(std::size_t index, std::vector<std::string>& notes) {
    std::string name = names_[index];
    const bool is_bound = !program_.bounds.empty() && (name == "lower" || name == "upper");
    if (name.empty() || name == "prediction" || name == "probabilities" || is_bound) {
      while (std::count(names_.begin(), names_.end(), name) > 0) name.insert(0, "input_");
      notes.push_back(fmt::format("The column {} is the input {}, as an output has its name.",
                                  quote(names_[index]), quote(name)));
    }
    graph_.input(names_[index] = name,
                 program_.inputs[index]->kind == Kind::category ? Type::string : Type::float64);
  }

  // ONNX Runtime drops the addition of a lone constant that is zero as a float, so a tiny one is
  // added at a larger scale.
  Term<double> shifted(const Term<double>& x, const std::vector<double>& by) {
    if (by.size() > 1 || by[0] == 0 || std::abs(by[0]) > 1e-30)
      return x.apply("Add", {graph_.doubles(by)});
    return (x * (1 / by[0]) + 1.0) * by[0];
  }

  std::string emit(const op::ReadNumber& read) {
    std::string number = column(names_[read.input]);
    for (const double stand_in : read.markers) {
      number = graph_.node("Where", {graph_.node("Equal", {number, graph_.scalar(stand_in)}),
                                     graph_.scalar(double{NAN}), number});
    }
    return number;
  }

  std::string emit(const op::Fill& fill) {
    return precise(fill.number)
        .apply("IsNaN")
        .apply("Where", {graph_.scalar(fill.fill), values_[fill.number]})
        .name;
  }

  std::string emit(const op::Arithmetic& a) {
    const Term<double> result = precise(a.left).apply(a.sign == '-'   ? "Sub"
                                                      : a.sign == '/' ? "Div"
                                                                      : "Mul",
                                                      {values_[a.right]});
    return result.abs()
        .apply("Less", {graph_.scalar(double{INFINITY})})
        .apply("Where", {result.name, graph_.scalar(double{NAN})})
        .name;
  }

  std::string emit(const op::FindGroup& find) {
    using Rule = op::FindGroup;
    const auto whole = [&](double value) {
      return graph_.ints({static_cast<std::int64_t>(value)});
    };
    std::string key = whole(0);
    for (const op::Value part : find.parts) {
      const Term<double> cell =
          Term<double>{&graph_, graph_.cast(values_[part], Type::float64)}.clip(-Rule::kLimit,
                                                                                Rule::kLimit);
      // ONNX Runtime has no Floor for doubles, and a cast rounds towards zero.
      const std::string cut = graph_.cast(cell.name, Type::int64);
      const std::string was_raised = cell.apply("Less", {graph_.cast(cut, Type::float64)}).name;
      const std::string floor = graph_.node("Sub", {cut, graph_.cast(was_raised, Type::int64)});
      key = graph_.node("Add", {graph_.node("Mul", {key, whole(Rule::kFactor)}), floor});
      key = graph_.node("Mod", {key, whole(Rule::kModulus)}, {{"fmod", 1}});
    }
    Ints positions(find.keys.size());
    std::iota(positions.begin(), positions.end(), 0);
    const onnx::Attributes attributes{{"keys_int64s", Ints(find.keys.begin(), find.keys.end())},
                                      {"values_int64s", positions},
                                      {"default_int64", std::ssize(positions)}};
    return graph_.cast(graph_.node("LabelEncoder", {key}, attributes), Type::float32);
  }

  std::string emit(const op::ScoreText& text) {
    const std::string& name = program_.inputs[text.input]->name;
    fail(
        "the model reads the words of {}, and ONNX's operators cannot hash them. Export to .h, or "
        "train with {}.",
        quote(name), option("category", shell_word(name)));
  }

  std::string emit(const op::FlagMissing& flag) {
    return precise(flag.number).apply("IsNaN").to_float().name;
  }

  std::string emit(const op::Standardise& s) {
    const Term<double> z =
        (shifted(precise(s.number), {-s.centre}) * s.gain).clip(-s.limit, s.limit);
    return (s.squashes ? z / (z * z * (1.0 / 9) + 1.0).apply("Sqrt") : z).to_float().name;
  }

  std::string emit(const op::Cycle& cycle) {
    const Term<double> part =
        precise(cycle.number).apply("Mod", {graph_.scalar(cycle.period)}, {{"fmod", 1}});
    const Term<float> angle = (part * (kTurn / cycle.period)).to_float();
    return join({angle.apply("Cos").name, angle.sin().name});
  }

  std::string emit(const op::Interpolate& line) {
    const Term<double> x = precise(line.number);
    const std::string passed =
        x.apply("GreaterOrEqual", {graph_.doubles(line.knots.subspan(1, line.knots.size() - 2))})
            .name;
    const std::string below =
        graph_.node("ReduceSum", {graph_.cast(passed, Type::int64), graph_.ints({1})});
    const auto knot = [&](std::size_t shift) {
      return Term<double>{&graph_, graph_.doubles(line.knots.subspan(shift))}.apply("Gather",
                                                                                    {below});
    };
    const auto rank = [&](std::size_t shift) {
      return table(line.ranks.subspan(shift), {std::ssize(line.ranks.subspan(shift))})
          .apply("Gather", {below});
    };
    const Term<double> start = knot(0);
    const Term<float> low = rank(0);
    return (low + ((x - start) / (knot(1) - start)).clip(0, 1).to_float() * (rank(1) - low)).name;
  }

  std::string emit(const op::ReadCode& read) {
    const std::vector<std::string>& categories = program_.inputs[read.input]->categories;
    std::vector<std::string> keys;
    Ints numbers;
    for (const auto& [key, number] : program_.codes[read.input]) {
      keys.push_back(key);
      numbers.push_back(number);
    }
    const onnx::Attributes attributes{{"keys_strings", keys},
                                      {"values_int64s", numbers},
                                      {"default_int64", std::ssize(categories) + 1}};
    return column(
        graph_.cast(graph_.node("LabelEncoder", {names_[read.input]}, attributes), Type::float32));
  }

  std::string emit(const op::OneHot& hot) {
    std::vector<float> positions(hot.shares.size());
    std::iota(positions.begin(), positions.end(), 0.0F);
    const Term<float> code = single(hot.code);
    const Term<float> is_unknown =
        code.apply("GreaterOrEqual", {code.constant(static_cast<double>(width_))}).to_float();
    return (code.apply("Equal", {table(positions, {width_}).name}).to_float() +
            is_unknown * table(hot.shares, {width_}))
        .name;
  }

  std::string emit(const op::Concatenate& all) { return join(names_of(all.parts)); }

  std::string emit(const op::Slice& slice) {
    const auto first = static_cast<std::int64_t>(slice.first);
    return single(slice.from)
        .apply("Slice", {graph_.ints({first}), graph_.ints({first + width_}), graph_.ints({1})})
        .name;
  }

  std::string emit(const op::EmbedRanks& e) {
    constexpr std::int64_t kWaves = Embedding::kWaves;
    constexpr std::int64_t kOutputs = Embedding::kRankOutputs;
    const std::int64_t ranks = width_ / kOutputs;
    const Term<float> rank =
        single(e.ranks).apply("Unsqueeze", {graph_.ints({1, 2})});  // [N, 1, 1, ranks]
    const Term<float> waves =
        ((rank * table(e.frequencies, {kWaves, 1, ranks}) + table(e.phases, {kWaves, 1, ranks})) *
         kTurn)
            .apply("Cos");
    const Term<float> mixed = (waves * table(e.mix, {kWaves, kOutputs, ranks}))
                                  .apply("ReduceSum", {graph_.ints({1})})
                                  .apply("Flatten");
    if (e.steps == 0) return mixed.name;
    const auto steps = static_cast<double>(e.steps);
    const Term<float> repeated{&graph_, join(std::vector(kOutputs, values_[e.ranks]))};
    const Term<float> place =
        (repeated * (steps / 2 / Embedding::kRankLimit) + steps / 2).clip(0, steps);
    const Term<float> below = place.apply("Floor").clip(0, steps - 1);
    Ints starts(width_);
    for (std::size_t i = 0; i < starts.size(); ++i)
      starts[i] = static_cast<std::int64_t>(i * (e.steps + 1));
    const std::string index =
        graph_.node("Add", {graph_.cast(below.name, Type::int64), graph_.ints(starts)});
    const Term<float> values = table(e.step_values, {std::ssize(e.step_values)});
    const Term<float> low = values.apply("Gather", {index});
    const Term<float> high =
        values.apply("Gather", {graph_.node("Add", {index, graph_.ints({1})})});
    return (mixed + low + (place - below) * (high - low)).name;
  }

  std::string emit(const op::LookUp& look) {
    const Term<float> rows = table(look.table, {std::ssize(look.table) / width_, width_});
    return rows.apply("Gather", {graph_.cast(values_[look.code], Type::int64)})
        .apply("Flatten")
        .name;
  }

  std::string emit(const op::Scale& scale) {
    return (single(scale.values) * table(scale.factors, {width_})).name;
  }

  std::string emit(const op::Dense& dense) {
    std::vector<std::string> parameters{
        table(dense.weights, {std::ssize(dense.weights) / width_, width_}).name};
    if (!dense.biases.empty()) parameters.push_back(table(dense.biases, {width_}).name);
    return single(dense.values).apply("Gemm", parameters).name;
  }

  std::string emit(const op::Activate& a) {
    const Term<float> sums = single(a.sums);
    const Term<float> values = activation_formula(a.activation, sums, a.leaky_slope);
    return (a.blends.empty() ? values : sums + table(a.blends, {width_}) * (values - sums)).name;
  }

  std::string emit(const op::Softmax& softmax) {
    return single(softmax.sums).apply("Softmax").name;
  }
  std::string emit(const op::Mean& mean) { return graph_.node("Mean", names_of(mean.parts)); }

  Term<double> widened(op::Value value) {
    return {&graph_, graph_.cast(values_[value], Type::float64)};
  }

  std::string emit(const op::BothClasses& both) {
    const std::string own = values_[both.probability];
    const std::string rest = (single(both.probability) * -1.0 + 1.0).name;
    return both.positive == 1 ? join({rest, own}) : join({own, rest});
  }

  std::string emit(const op::Unscale& u) {
    const Term<double> rate =
        shifted(widened(u.outputs).apply("Mul", {graph_.doubles(u.scales)}), u.centres)
            .apply("Max", {graph_.doubles(u.floors)});
    return (u.exposure ? rate * precise(*u.exposure) : rate).name;
  }

  std::string emit(const op::Pick& pick) { return emit(op::Slice{pick.prediction, pick.target}); }

  std::string emit(const op::Bound& b) {
    std::vector<double> factors;
    std::vector<double> limits;
    Ints places;
    for (std::size_t t = 0; t < b.factors.size(); ++t) {
      factors.push_back(b.factors[t][b.side]);
      limits.push_back(b.limits[t][b.side]);
      places.push_back(static_cast<std::int64_t>(2 * t + b.side));
    }
    const Term<double> prediction = precise(b.prediction);
    const Term<double> distances =
        widened(b.distances).apply("Gather", {graph_.ints(places)}, {{"axis", 1}});
    return (prediction + distances.apply("Mul", {graph_.doubles(factors)}))
        .apply(b.side == 0 ? "Max" : "Min", {graph_.doubles(limits)})
        .apply(b.side == 0 ? "Min" : "Max", {prediction.name})
        .name;
  }

  std::string emit(const op::ArgMax& most) {
    const std::string scores =
        most.weights.empty()
            ? values_[most.probabilities]
            : widened(most.probabilities).apply("Mul", {graph_.doubles(most.weights)}).name;
    return graph_.node("ArgMax", {scores}, {{"axis", 1}});
  }

  std::string emit(const op::Threshold& t) {
    const char* comparison = t.positive == 1 ? "GreaterOrEqual" : "Less";
    return graph_.cast(
        widened(t.probabilities).apply(comparison, {graph_.scalar(t.threshold)}).name, Type::int64);
  }

  std::map<std::string, std::string> metadata() const {
    std::map<std::string, std::string> entries{{"task", std::string(name_of(model_.task()))},
                                               {"targets", Json(model_.targets()).dump()}};
    Json labels;
    for (const TargetColumn& entry : model_.data().target.columns) labels.push_back(entry.labels);
    if (model_.task() != Task::regression)
      entries["labels"] = (labels.size() == 1 ? labels[0] : labels).dump();
    return entries;
  }

  const Model& model_;
  Program program_;
  Names names_;  // of the inputs
  Graph graph_;
  std::vector<std::string> values_;
  std::int64_t width_ = 0;  // of the operation being written
};

}  // namespace

Export export_onnx(const Model& model, const ExportOptions& options) {
  return OnnxWriter(model, options).write();
}

}  // namespace saltus
