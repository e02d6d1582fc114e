#include "export/c_body.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "export/c_helpers.h"
#include "features/terms.h"
#include "network/network.h"

namespace saltus::c {
namespace {

// The helpers spell these out.
static_assert(Embedding::kRankOutputs == 3 && Embedding::kWaves == 8 &&
              Embedding::kRankLimit == 1.7);

static_assert(op::FindGroup::kFactor == 2097143 && op::FindGroup::kModulus == 2147483647 &&
              op::FindGroup::kLimit == 1e15 && kMostTextBytes == 4096 && kTermBits == 22);

// A C expression in float. Each is a name, a call or in brackets.
struct Term {
  std::string text;

  Term call(const char* function) const { return {fmt::format("{}({})", function, text)}; }
  Term with(char sign, const std::string& other) const {
    return {fmt::format("({} {} {})", text, sign, other)};
  }
  static std::string constant(double value) { return literal(static_cast<float>(value)); }

  Term operator+(const Term& other) const { return with('+', other.text); }
  Term operator-(const Term& other) const { return with('-', other.text); }
  Term operator*(const Term& other) const { return with('*', other.text); }
  Term operator/(const Term& other) const { return with('/', other.text); }
  Term operator+(double value) const { return with('+', constant(value)); }
  Term operator*(double value) const { return with('*', constant(value)); }
  Term clip(double low, double high) const {
    return {fmt::format("fminf(fmaxf({}, {}), {})", text, constant(low), constant(high))};
  }
  Term relu() const { return {fmt::format("({0} > 0 ? {0} : 0.0f)", text)}; }
  Term sigmoid() const { return {fmt::format("(1 / (1 + expf(-{})))", text)}; }
  Term softplus() const { return relu() + Term{fmt::format("log1pf(expf(-fabsf({})))", text)}; }
  Term tanh() const { return call("tanhf"); }
  Term erf() const { return call("erff"); }
  Term exp() const { return call("expf"); }
  Term sin() const { return call("sinf"); }
  Term abs() const { return call("fabsf"); }
};

class BodyWriter {
 public:
  BodyWriter(const Program& program, const std::string& prefix, const std::vector<Field>& fields,
             const std::string& type)
      : program_(program),
        prefix_(prefix),
        fields_(fields),
        type_(type),
        places_(program.operations.size()) {}

  Body write() {
    std::string encoding = statements(0, program_.row);
    body_.stack_bytes = stack_;
    std::size_t deepest = 0;
    op::Value first = program_.row + 1;
    const std::size_t outputs = program_.operations[program_.outputs[0]].width;
    encoding += fmt::format("  float mean[{}] = {{0}};\n", outputs);
    for (const op::Value last : program_.outputs) {
      const std::string name = fmt::format("{}_network_{}", prefix_, last);
      const std::string inner = statements(std::exchange(first, last + 1), last);
      body_.definitions += fmt::format(
          "\nstatic inline void {}(const float *row, float *total) {{\n{}"
          "  for (int i = 0; i < {}; ++i) total[i] += {}[i];\n}}\n",
          name, inner, outputs, places_[last].array);
      encoding += fmt::format("  {}(row, mean);\n", name);
      deepest = std::max(deepest, stack_);
    }
    body_.statements = encoding + statements(first, program_.operations.size() - 1);
    body_.stack_bytes += stack_;
    if (const auto chances = program_.probabilities) {
      body_.statements +=
          fmt::format("  for (int i = 0; i < {}; ++i) out->probabilities[i] = {}[i];\n",
                      program_.operations[*chances].width, name(*chances));
    }
    body_.stack_bytes += deepest + outputs * sizeof(float);
    return body_;
  }

 private:
  struct Place {
    std::string array;
    std::size_t offset = 0;
  };

  // The parts of a concatenation are written straight into it.
  std::string statements(op::Value first, op::Value last) {
    text_.clear();
    stack_ = 0;
    for (at_ = first; at_ <= last; ++at_) {
      const auto* all = std::get_if<op::Concatenate>(&program_.operations[at_].what);
      if (all == nullptr) continue;
      Place place = output();
      for (const op::Value part : all->parts) {
        places_[part] = place;
        place.offset += program_.operations[part].width;
      }
    }
    for (at_ = first; at_ <= last; ++at_)
      std::visit([&](const auto& what) { emit(what); }, program_.operations[at_].what);
    return text_;
  }

  std::size_t width() const { return program_.operations[at_].width; }
  static std::string pointer(const Place& p) {
    return p.offset == 0 ? p.array : fmt::format("{} + {}", p.array, p.offset);
  }
  static std::string element(const Place& p) { return fmt::format("{}[{}]", p.array, p.offset); }
  std::string name(op::Value value) const { return places_[value].array; }

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    text_ += "  " + fmt::format(format, std::forward<Args>(args)...) + '\n';
  }

  Place output() {
    if (places_[at_].array.empty()) {
      places_[at_].array = at_ == program_.row ? "row" : fmt::format("v{}", at_);
      line("float {}[{}];", name(at_), width());
      stack_ += width() * sizeof(float);
    }
    return places_[at_];
  }

  template <class T>
  std::string table(const char* role, std::span<const T> values) {
    if (values.empty()) return "0";
    std::string full = fmt::format("{}_{}_{}", prefix_, role, at_);
    body_.definitions +=
        fmt::format("\nstatic const {} {}[{}] = {};\n", sizeof(T) == 4 ? "float" : "double", full,
                    values.size(), braced_literals(values));
    body_.table_bytes += values.size_bytes();
    return full;
  }

  // Defines the helper when it is first used, and returns its name.
  std::string helper(std::string_view source) {
    const std::size_t mark = source.find('@');
    const std::string defined =
        fmt::format("{}{}{}", source.substr(0, mark), prefix_, source.substr(mark + 1));
    if (helpers_.insert(defined).second) body_.definitions += defined;
    return defined.substr(mark, defined.find('(', mark) - mark);
  }

  void emit(const op::ReadNumber& read) {
    places_[at_].array = fmt::format("v{}", at_);
    std::string value = "in->" + fields_[read.input].name;
    for (const double stand_in : read.markers)
      value = fmt::format("in->{} == {} ? (double)NAN : {}", fields_[read.input].name,
                          literal(stand_in), value);
    line("const double {} = {};", name(at_), value);
  }

  void emit(const op::Fill& fill) {
    places_[at_].array = fmt::format("v{}", at_);
    line("const double {0} = isnan({1}) ? {2} : {1};", name(at_), name(fill.number),
         literal(fill.fill));
  }

  void emit(const op::FlagMissing& flag) {
    line("{} = isnan({}) ? 1.0f : 0.0f;", element(output()), name(flag.number));
  }

  void emit(const op::Standardise& s) {
    line("{} = {}({}, {}, {}, {}, {:d});", element(output()), helper(kStandardise), name(s.number),
         literal(s.centre), literal(s.gain), literal(s.limit), s.squashes);
  }

  void emit(const op::Cycle& cycle) {
    line("{}({}, {}, {});", helper(kCycle), name(cycle.number), literal(cycle.period),
         pointer(output()));
  }

  void emit(const op::Interpolate& i) {
    const std::string knots = table("knots", i.knots);
    const std::string ranks = table("ranks", i.ranks);
    line("{} = {}({}, {}, {}, {});", element(output()), helper(kInterpolate), name(i.number), knots,
         ranks, i.knots.size());
  }

  void emit(const op::ReadCode& read) {
    const auto& [field, to_code] = fields_[read.input];
    line("const unsigned code{} = (unsigned){}(in->{});", at_, to_code, field);
    line("{0} = code{1} < {2} ? (float)code{1} : {2}.0f;", element(output()), at_,
         program_.inputs[read.input]->categories.size() + 1);
  }

  void emit(const op::Arithmetic& a) {
    places_[at_].array = fmt::format("v{}", at_);
    line("const double {} = {}({} {} {});", name(at_), helper(kFinite), name(a.left), a.sign,
         name(a.right));
  }

  void emit(const op::FindGroup& find) {
    std::vector<std::string> parts;
    parts.reserve(find.parts.size());
    for (const op::Value part : find.parts)
      parts.push_back(program_.is_code(part) ? "(double)" + element(places_[part]) : name(part));
    line("const double parts{}[] = {{{}}};", at_, fmt::join(parts, ", "));
    stack_ += parts.size() * sizeof(double);
    const std::string keys = table("keys", find.keys);
    line("{} = {}(parts{}, {}, {}, {});", element(output()), helper(kFindGroup), at_, parts.size(),
         keys, find.keys.size());
  }

  void emit(const op::ScoreText& text) {
    const std::vector tables{table("terms", text.keys), table("table", text.table)};
    line("{}((int){} == {} ? \"\" : in->{}, {:d}, {}, {}, {}, {}, {});", helper(kScoreText),
         element(places_[text.code]), program_.inputs[text.input]->categories.size(),
         fields_[text.input].name, text.has_grams, tables[0], text.keys.size(), tables[1], width(),
         pointer(output()));
  }

  void emit(const op::OneHot& hot) {
    const std::string shares = table("shares", hot.shares);
    line("{}((int){}, {}, {}, {});", helper(kOneHot), element(places_[hot.code]), shares, width(),
         pointer(output()));
  }

  void emit(const op::Concatenate& /*done already*/) {}
  // The function of each of the model's own networks has added its outputs to `mean`.
  void emit(const op::Mean& mean) {
    if (mean.parts != program_.outputs) {
      std::vector<std::string> terms;
      for (const op::Value part : mean.parts) terms.push_back(name(part) + "[i]");
      return line("for (int i = 0; i < {}; ++i) {}[i] = ({}) / {};", width(), output().array,
                  fmt::join(terms, " + "), terms.size());
    }
    places_[at_].array = "mean";
    if (mean.parts.size() > 1)
      line("for (int i = 0; i < {}; ++i) mean[i] /= {};", width(), mean.parts.size());
  }

  void emit(const op::BothClasses& both) {
    line("{0}[{1}] = {2}[0], {0}[1 - {1}] = 1 - {2}[0];", output().array, both.positive,
         name(both.probability));
  }

  std::string result(const char* member, std::size_t target) const {
    const bool is_array = program_.operations[program_.prediction].width > 1;
    return is_array ? fmt::format("out->{}[{}]", member, target) : fmt::format("out->{}", member);
  }
  std::string prediction(std::size_t target) const { return result("prediction", target); }

  void emit(const op::Pick& pick) { places_[at_].array = prediction(pick.target); }

  void emit(const op::Bound& b) {
    for (std::size_t t = 0; t < width(); ++t) {
      line("{} = {}({}({} + {} * (double){}[{}], {}), {});",
           result(b.side == 0 ? "lower" : "upper", t), b.side == 0 ? "fmin" : "fmax",
           b.side == 0 ? "fmax" : "fmin", prediction(t), literal(b.factors[t][b.side]),
           name(b.distances), 2 * t + b.side, literal(b.limits[t][b.side]), prediction(t));
    }
  }

  void emit(const op::Unscale& u) {
    for (std::size_t t = 0; t < width(); ++t)
      line("{} = fmax({} + {} * (double){}[{}], {}){};", prediction(t), literal(u.centres[t]),
           literal(u.scales[t]), name(u.outputs), t, literal(u.floors[t]),
           u.exposure ? " * " + name(*u.exposure) : "");
  }

  void emit(const op::ArgMax& most) {
    line("int best = 0;");
    const std::string weights = table("class_weights", most.weights);
    const auto score = [&](const char* index) {
      return fmt::format(
          fmt::runtime(most.weights.empty() ? "{0}[{2}]" : "(double){0}[{2}] * {1}[{2}]"),
          name(most.probabilities), weights, index);
    };
    line("for (int i = 1; i < {}; ++i) best = {} > {} ? i : best;",
         program_.operations[most.probabilities].width, score("i"), score("best"));
    line("out->prediction = ({})best;", type_);
  }

  void emit(const op::Threshold& cut) {
    for (std::size_t t = 0; t < width(); ++t)
      line("{} = ({})((double){}[{}] >= {} ? {} : {});", prediction(t), type_,
           name(cut.probabilities), t, literal(cut.threshold), cut.positive, 1 - cut.positive);
  }

  void emit(const op::Slice& slice) {
    const Place from{name(slice.from), slice.first};
    if (places_[at_].array.empty()) places_[at_] = from;
    if (name(at_) != from.array)
      line("{}({}, {}, {});", helper(kCopy), pointer(from), width(), pointer(output()));
  }

  void emit(const op::EmbedRanks& e) {
    const std::size_t count = width() / Embedding::kRankOutputs;
    const std::string ranks = pointer(places_[e.ranks]);
    const std::vector tables{table("frequencies", e.frequencies), table("phases", e.phases),
                             table("mix", e.mix)};
    line("{}({}, {}, {}, {});", helper(kWaves), ranks, count, fmt::join(tables, ", "),
         pointer(output()));
    if (e.steps == 0) return;
    const std::string values = table("steps", e.step_values);
    line("{}({}, {}, {}, {}, {});", helper(kSteps), ranks, count, values, e.steps,
         pointer(output()));
  }

  void emit(const op::LookUp& look) {
    const std::string rows = table("table", look.table);
    line("{0}({1} + {2} * (int){3}, {2}, {4});", helper(kCopy), rows, width(),
         element(places_[look.code]), pointer(output()));
  }

  void emit(const op::Dense& dense) {
    const std::vector tables{table("weights", dense.weights), table("biases", dense.biases)};
    line("{}({}, {}, {}, {}, {});", helper(kDense), name(dense.values),
         dense.weights.size() / width(), fmt::join(tables, ", "), width(), pointer(output()));
  }

  // These three work in place.

  void emit(const op::Scale& scale) {
    places_[at_] = places_[scale.values];
    line("for (int i = 0; i < {}; ++i) {}[i] *= {}[i];", width(), name(at_),
         table("scales", scale.factors));
  }

  void emit(const op::Activate& a) {
    places_[at_] = places_[a.sums];
    const std::string formula = activation_formula(a.activation, Term{"x"}, a.leaky_slope).text;
    line("for (int i = 0; i < {}; ++i) {{ /* {} */", width(), name_of(a.activation));
    line("  const float x = {}[i];", name(at_));
    line("  {}[i] = {};", name(at_),
         a.blends.empty()
             ? formula
             : fmt::format("x + {}[i] * ({} - x)", table("blends", a.blends), formula));
    line("}}");
  }

  void emit(const op::Softmax& softmax) {
    places_[at_] = places_[softmax.sums];
    line("{}({}, {});", helper(kSoftmax), name(at_), width());
  }

  const Program& program_;
  const std::string& prefix_;
  const std::vector<Field>& fields_;
  const std::string& type_;
  std::vector<Place> places_;
  std::set<std::string> helpers_;
  Body body_;
  op::Value at_ = 0;  // the operation being written
  std::string text_;
  std::size_t stack_ = 0;
};

}  // namespace

Body write_body(const Program& program, const std::string& prefix, const std::vector<Field>& fields,
                const std::string& type) {
  return BodyWriter(program, prefix, fields, type).write();
}

}  // namespace saltus::c
