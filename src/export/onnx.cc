// Each operation as ONNX nodes. Every value is [N, width].
#include <algorithm>
#include <numbers>

#include "base/fail.h"
#include "base/json.h"
#include "export/notes.h"
#include "export/onnx_cells.h"
#include "model/model_data.h"

namespace saltus {
namespace {

using onnx::Graph;
using onnx::Ints;
using onnx::Term;
using onnx::Type;

constexpr double kTurn = 2 * std::numbers::pi;

std::string unused_prefix(const Names& taken) {
  std::string prefix = "_";
  const auto begins = [&](const std::string& name) { return name.starts_with(prefix); };
  while (std::any_of(taken.begin(), taken.end(), begins)) prefix += '_';
  return prefix;
}

// The operations of one kind go in a batch if they agree in this.
template <class Op>
int batch_key(const Op& /*what*/) {
  return 0;
}
auto batch_key(const op::ReadNumber& read) { return read.markers; }
auto batch_key(const op::Standardise& s) { return std::pair(s.limit, s.squashes); }

// It writes an operation when its value is first needed.
class OnnxWriter {
 public:
  OnnxWriter(const Model& model, const ExportOptions& options)
      : model_(model),
        program_(lower(model.data(), options.interval)),
        names_(model.features()),
        graph_(unused_prefix(names_)),
        places_(program_.operations.size()) {
    result_.notes = matching_notes(program_);
    add_inputs(options.inputs);
  }

  Export write() {
    const std::size_t targets = program_.operations[program_.prediction].width;
    const std::size_t columns = targets > 1 ? targets : 0;
    graph_.output("prediction", value(program_.prediction),
                  program_.probabilities ? Type::int64 : Type::float64, columns);
    for (std::size_t side = 0; side < program_.bounds.size(); ++side)
      graph_.output(side == 0 ? "lower" : "upper", value(program_.bounds[side]), Type::float64,
                    columns);
    if (const auto chances = program_.probabilities)
      graph_.output("probabilities", value(*chances), Type::float32,
                    program_.operations[*chances].width);
    result_.bytes = graph_.model(metadata());
    if (model_.task() != Task::regression)
      result_.notes.emplace_back("'prediction' is a position in the metadata's 'labels'.");
    return result_;
  }

 private:
  /// Some adjacent columns of a tensor.
  struct Place {
    std::string tensor{};
    std::size_t tensor_width = 0, first = 0, width = 0;
  };

  const Place& place(op::Value at) {
    if (!places_[at].tensor.empty()) return places_[at];
    const std::int64_t outer =
        std::exchange(width_, static_cast<std::int64_t>(program_.operations[at].width));
    std::visit([&](const auto& what) { write_operation(at, what); }, program_.operations[at].what);
    width_ = outer;
    return places_[at];
  }

  template <class Op>
  void write_operation(op::Value at, const Op& what) {
    if constexpr (requires { emit(what); }) {
      const std::size_t width = program_.operations[at].width;
      places_[at] = {emit(what), width, 0, width};
    } else {
      write_batch(at, what);
    }
  }

  // With all the like operations that encode the row, none of which needs another.
  template <class Op>
  void write_batch(op::Value at, const Op& like) {
    std::vector<const Op*> batch;
    std::vector<op::Value> members;
    std::vector<Place> sources;
    for (op::Value v = at < program_.row ? 0 : at; v <= std::max(at, program_.row); ++v) {
      const Op* one = std::get_if<Op>(&program_.operations[v].what);
      if (one == nullptr || batch_key(*one) != batch_key(like)) continue;
      batch.push_back(one);
      members.push_back(v);
      const Place source = source_of(*one);
      sources.resize(sources.size() + program_.operations[v].width, source);
    }
    const std::string tensor =
        onnx::emit_all(onnx::Batch<Op>(batch), {&graph_, side_by_side(sources)});
    for (std::size_t first = 0; const op::Value v : members) {
      places_[v] = {tensor, sources.size(), first, program_.operations[v].width};
      first += places_[v].width;
    }
  }

  Place source_of(const op::ReadNumber& read) { return cells_[read.input]; }
  Place source_of(const op::OneHot& hot) { return place(hot.code); }
  Place source_of(const auto& what) { return place(what.number); }

  // One tensor of the parts' columns, in at most two nodes.
  std::string side_by_side(const std::vector<Place>& parts) {
    std::vector<std::string> tensors;
    std::map<std::string, std::size_t> starts;
    std::size_t width = 0;
    Ints columns;
    for (const Place& part : parts) {
      if (starts.emplace(part.tensor, width).second) {
        tensors.push_back(part.tensor);
        width += part.tensor_width;
      }
      for (std::size_t c = 0; c < part.width; ++c)
        columns.push_back(static_cast<std::int64_t>(starts[part.tensor] + part.first + c));
    }
    const bool is_whole =
        columns.size() == width &&
        std::ranges::adjacent_find(columns, std::greater_equal()) == columns.end();
    return is_whole ? join(tensors)
                    : graph_.node("Gather", {join(tensors), graph_.ints(columns)}, {{"axis", 1}});
  }

  std::string value(op::Value at) { return side_by_side({place(at)}); }
  Term<float> single(op::Value at) { return {&graph_, value(at)}; }
  Term<double> precise(op::Value at) { return {&graph_, value(at)}; }
  Term<float> table(op::Floats values, const Ints& shape) {
    return {&graph_, graph_.floats(values, shape)};
  }
  std::string join(const std::vector<std::string>& parts) {
    return parts.size() == 1 ? parts[0] : graph_.node("Concat", parts, {{"axis", 1}});
  }

  // [N, vectors], from vectors of [N].
  std::string stacked(const std::vector<std::string>& vectors) {
    if (vectors.size() == 1) return graph_.node("Unsqueeze", {vectors[0], graph_.ints({1})});
    const std::string all = graph_.node("Concat", vectors, {{"axis", 0}});
    return graph_.node("Transpose",
                       {graph_.node("Reshape", {all, graph_.ints({std::ssize(vectors), -1})})});
  }

  std::string add_input(std::size_t index, Type type) {
    std::string name = names_[index];
    const bool is_bound = !program_.bounds.empty() && (name == "lower" || name == "upper");
    if (name.empty() || name == "prediction" || name == "probabilities" || is_bound) {
      while (std::ranges::count(names_, name) > 0) name.insert(0, "input_");
      result_.notes.push_back(
          fmt::format("The column {} is the input {}, as an output has its name.",
                      quote(names_[index]), quote(name)));
    }
    graph_.input(names_[index] = name, type);
    return name;
  }

  std::string add_matrix() {
    std::string name = "numbers";
    while (std::ranges::count(names_, name) > 0) name += '_';
    graph_.input(name, Type::float64, matrix_columns_.size());
    result_.notes.push_back(
        fmt::format("The columns of the input {} are {}, as in the metadata's 'numbers'.",
                    quote(name), quote_some(matrix_columns_)));
    return name;
  }

  // Sets `cells_`, with all the numbers in one tensor and all the codes in another.
  void add_inputs(InputLayout layout) {
    std::array<std::vector<std::string>, 2> vectors;  // numbers, codes
    std::array<std::size_t, 2> counts{};
    for (std::size_t i = 0; i < names_.size(); ++i) {
      const std::size_t side = program_.inputs[i]->kind == Kind::category ? 1 : 0;
      cells_.push_back({"", 0, counts[side]++, 1});
      if (side == 0 && layout == InputLayout::matrix) {
        matrix_columns_.push_back(names_[i]);
      } else {
        vectors[side].push_back(side == 0 ? add_input(i, Type::float64) : codes_of(i));
      }
    }
    const std::array tensors{counts[0] == 0       ? ""
                             : vectors[0].empty() ? add_matrix()
                                                  : stacked(vectors[0]),
                             counts[1] == 0 ? "" : graph_.cast(stacked(vectors[1]), Type::float32)};
    for (std::size_t i = 0; i < names_.size(); ++i) {
      const std::size_t side = program_.inputs[i]->kind == Kind::category ? 1 : 0;
      std::tie(cells_[i].tensor, cells_[i].tensor_width) = std::tie(tensors[side], counts[side]);
    }
  }

  void write_operation(op::Value at, const op::ReadCode& read) { places_[at] = cells_[read.input]; }

  std::string emit(const op::Arithmetic& a) {
    const Term<double> result = precise(a.left).apply(a.sign == '-'   ? "Sub"
                                                      : a.sign == '/' ? "Div"
                                                                      : "Mul",
                                                      {value(a.right)});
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
      const Term<double> cell = Term<double>{&graph_, graph_.cast(value(part), Type::float64)}.clip(
          -Rule::kLimit, Rule::kLimit);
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

  std::string emit(const op::Cycle& cycle) {
    const Term<double> part =
        precise(cycle.number).apply("Mod", {graph_.scalar(cycle.period)}, {{"fmod", 1}});
    const Term<float> angle = (part * (kTurn / cycle.period)).to_float();
    return join({angle.apply("Cos").name, angle.sin().name});
  }

  // [N], for one of the program's inputs.
  std::string codes_of(std::size_t input) {
    std::vector<std::string> keys;
    Ints numbers;
    for (const auto& [key, number] : program_.codes[input]) {
      keys.push_back(key);
      numbers.push_back(number);
    }
    const onnx::Attributes attributes{
        {"keys_strings", keys},
        {"values_int64s", numbers},
        {"default_int64", std::ssize(program_.inputs[input]->categories) + 1}};
    return graph_.node("LabelEncoder", {add_input(input, Type::string)}, attributes);
  }

  std::string emit(const op::Concatenate& all) {
    std::vector<Place> parts;
    parts.reserve(all.parts.size());
    for (const op::Value part : all.parts) parts.push_back(place(part));
    return side_by_side(parts);
  }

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
    const Term<float> repeated{&graph_, join(std::vector(kOutputs, value(e.ranks)))};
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
    return rows.apply("Gather", {graph_.cast(value(look.code), Type::int64)}).apply("Flatten").name;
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
  std::string emit(const op::Mean& mean) {
    std::vector<std::string> parts;
    parts.reserve(mean.parts.size());
    for (const op::Value part : mean.parts) parts.push_back(value(part));
    return parts.size() == 1 ? parts[0] : graph_.node("Mean", parts);
  }

  Term<double> widened(op::Value at) { return {&graph_, graph_.cast(value(at), Type::float64)}; }

  std::string emit(const op::BothClasses& both) {
    const auto first = static_cast<float>(both.positive);  // the first class's probability at 0
    return single(both.probability)
        .apply("Gemm", {table(std::array{1 - 2 * first, 2 * first - 1}, {1, 2}).name,
                        table(std::array{first, 1 - first}, {2}).name})
        .name;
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
            ? value(most.probabilities)
            : widened(most.probabilities).apply("Mul", {graph_.doubles(most.weights)}).name;
    return graph_.node("ArgMax", {scores}, {{"axis", 1}});
  }

  std::string emit(const op::Threshold& t) {
    // A float reaches the threshold just when it is above this one.
    auto below = static_cast<float>(t.threshold);
    if (below >= t.threshold) below = t.threshold > 0 ? std::nextafter(below, -1.0F) : -1;
    const char* comparison = t.positive == 1 ? "Greater" : "LessOrEqual";
    return graph_.cast(single(t.probabilities).apply(comparison, {graph_.scalar(below)}).name,
                       Type::int64);
  }

  std::map<std::string, std::string> metadata() const {
    std::map<std::string, std::string> entries{{"task", std::string(name_of(model_.task()))},
                                               {"targets", Json(model_.targets()).dump()}};
    if (!matrix_columns_.empty()) entries["numbers"] = Json(matrix_columns_).dump();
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
  Export result_;
  Names matrix_columns_;
  std::vector<Place> cells_;   // of each input
  std::vector<Place> places_;  // of each operation that has been written
  std::int64_t width_ = 0;     // of the operation being written
};

}  // namespace

Export export_onnx(const Model& model, const ExportOptions& options) {
  return OnnxWriter(model, options).write();
}

}  // namespace saltus
