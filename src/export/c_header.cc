// The C header's types, entry point and self-test, round the body.
#include <fmt/format.h>

#include <cmath>

#include "base/fail.h"
#include "export/c_body.h"
#include "export/notes.h"
#include "model/model_data.h"

namespace saltus {
namespace {

constexpr const char* kOpening =
    R"(/* A Saltus model in C99, which also compiles as C++. It uses no heap and no global state.
 *
 *   {p}_input in = {{...}};
 *   {p}_output out;
 *   {p}_predict(&in, &out);
 *
 * Compile this file as C with -DSALTUS_SELF_TEST for a main that returns 0 if it agrees with Saltus.
 */
#ifndef SALTUS_{p}_H
#define SALTUS_{p}_H

#include <math.h>

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || defined(_M_FP_FAST)
#error "A missing number is NAN, which fast math cannot see. Compile this file without it."
#endif

#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Woverlength-strings"
#endif
)";

constexpr const char* kClosing = R"(
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

#endif
)";

constexpr const char* kFind = R"(
static inline int {}_find(const char *text, const char *const *texts, int count) {{
  for (int t = 0; t < count; ++t) {{
    int i = 0;
    while (text[i] && text[i] == texts[t][i]) ++i;
    if (text[i] == texts[t][i]) return t;
  }}
  return -1;
}}
)";

constexpr const char* kFromText = R"(
/* The text must be spelled as in training. A null pointer is missing. */
static inline {type} {function}(const char *text) {{
  static const char *const texts[] = {texts};
  static const int codes[] = {codes};
  const int found = text ? {inner}_find(text, texts, {all}) : -1;
  return ({type})(found >= 0 ? codes[found] : text ? {known} + 1 : {known});
}}
)";

constexpr const char* kToText = R"(
static inline const char *{function}({type} label) {{
  static const char *const texts[] = {texts};
  return texts[label];
}}
)";

constexpr const char* kSelfTest = R"(
#ifdef SALTUS_SELF_TEST
int main(void) {{
  /* Made-up rows, and Saltus's own answers to them. */
  static const {p}_input rows[] = {rows};
  static const double answers[] = {answers};
  for (int row = 0; row < {count}; ++row) {{
    {p}_output out;
    {p}_predict(&rows[row], &out);
    for (int i = 0; i < {width}; ++i) {{
      const double wanted = answers[row * {width} + i];
      if (!(fabs((double)out.{result} - wanted) <= 1e-4 * fabs(wanted) + {tolerance})) return 1;
    }}
  }}
  return 0;
}}
#endif
)";

struct Enumeration {
  std::string type;
  std::vector<std::string> values;
};

class HeaderWriter {
 public:
  HeaderWriter(const Model& model, const std::string& prefix, const ExportOptions& options)
      : model_(model),
        target_(model.data().target),
        program_(lower(model.data(), options.interval)),
        prefix_(c::Identifiers().claim(prefix)) {
    for (const char* own : {"input", "output", "predict"}) global(own);
    c::Identifiers members;
    for (const SchemaColumn* input : program_.inputs)
      fields_.push_back({members.claim(input->name)});
  }

  Export write() {
    text_ = fmt::format(fmt::runtime(kOpening), fmt::arg("p", prefix_));
    add_input_type();
    // Identifiers made of users' text are in lower case, so they cannot meet the body's.
    const c::Body body = c::write_body(program_, inner(), fields_, add_output_type());
    text_ += look_ups_ + body.definitions;
    text_ += fmt::format(
        "\nstatic inline void {0}_predict(const {0}_input *in, {0}_output *out) {{\n{1}}}\n",
        prefix_, body.statements);
    add_self_test();
    Export result{text_ + kClosing, matching_notes(program_)};
    result.notes.insert(result.notes.begin(),
                        fmt::format("Call {}_predict. It needs {} of flash for constants, beside "
                                    "its code, and about {} of stack.",
                                    prefix_, counted(body.table_bytes + text_bytes_, "byte"),
                                    counted(body.stack_bytes + 256, "byte")));
    return result;
  }

 private:
  std::string inner() const { return prefix_ + "_Inner"; }
  std::string global(const std::string& name) { return globals_.claim(prefix_ + '_' + name); }

  std::string texts(const std::vector<std::string>& items) {
    for (const std::string& item : items)
      text_bytes_ += item.size() + 1 + 8;  // with a 32-bit pointer and code
    return c::braced_literals(items);
  }

  // `more` get their names first, so that those are the same for every column.
  Enumeration add_enumeration(const std::string& name, std::span<const std::string> items,
                              const Names& more = {}) {
    Enumeration result{global(name), {}};
    std::vector<std::string> last;
    for (const std::string& item : more) last.push_back(globals_.claim(result.type + '_' + item));
    for (const std::string& item : items) {
      const bool is_foreign =
          item.find_first_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") ==
          std::string::npos;
      result.values.push_back(globals_.claim(
          result.type + '_' + (is_foreign ? fmt::format("value_{}", result.values.size()) : item)));
    }
    append(result.values, last);
    text_ += fmt::format("\ntypedef enum {} {};\n", c::braced(result.values), result.type);
    return result;
  }

  void add_input_type() {
    std::string members;
    for (const SchemaColumn* column : program_.inputs) {
      const SchemaColumn& input = *column;
      auto& [field, to_code] = fields_[enumerations_.size()];
      Enumeration& codes = enumerations_.emplace_back();
      if (input.kind != Kind::category) {
        members += fmt::format("  double {}; /* {}NAN is missing */\n", field,
                               input.kind == Kind::date ? "seconds since 1970; " : "");
        continue;
      }
      codes = add_enumeration(field, input.categories, {"missing", "unknown"});
      const std::string function = global(field + "_from_text");
      if (input.is_text) to_code = function;
      members += input.is_text
                     ? fmt::format("  const char *{}; /* UTF-8; null is missing */\n", field)
                     : fmt::format("  {} {};\n", codes.type, field);
      std::vector<std::string> known;
      std::vector<std::string> numbers;
      for (const auto& [text, code] : program_.codes[enumerations_.size() - 1]) {
        if (text.find('\0') != std::string::npos) continue;  // which no C string can hold
        known.push_back(text);
        numbers.push_back(std::to_string(code));
      }
      if (look_ups_.empty()) look_ups_ = fmt::format(fmt::runtime(kFind), inner());
      look_ups_ +=
          fmt::format(fmt::runtime(kFromText), fmt::arg("type", codes.type),
                      fmt::arg("function", function), fmt::arg("texts", texts(known)),
                      fmt::arg("inner", inner()), fmt::arg("codes", c::braced(numbers)),
                      fmt::arg("all", known.size()), fmt::arg("known", input.categories.size()));
    }
    text_ += fmt::format("\ntypedef struct {{\n{}}} {}_input;\n", members, prefix_);
  }

  // Returns the type of a prediction.
  std::string add_output_type() {
    const std::size_t targets = target_.columns.size();
    std::string type = target_.has_classes() ? "int" : "double";
    if (is_one_choice(target_.task)) {
      type = add_enumeration("label", model_.labels()).type;
      look_ups_ += fmt::format(fmt::runtime(kToText), fmt::arg("type", type),
                               fmt::arg("function", global("label_text")),
                               fmt::arg("texts", texts(model_.labels())));
    }
    if (targets > 1) add_enumeration("target", model_.targets());
    const std::string size = targets > 1 ? fmt::format("[{}]", targets) : "";
    std::string members = fmt::format("  {} prediction{};\n", type, size);
    if (!program_.bounds.empty()) members += fmt::format("  double lower{0}, upper{0};\n", size);
    if (target_.has_classes())
      members += fmt::format("  float probabilities[{}];\n", target_.classes());
    text_ += fmt::format("\ntypedef struct {{\n{}}} {}_output;\n", members, prefix_);
    return type;
  }

  // Numbers drawn from the training range, and every kind of code. The last row is all missing.
  Column made_up(std::size_t input, std::vector<std::vector<std::string>>& cells,
                 Random& random) const {
    const SchemaColumn& feature = *program_.inputs[input];
    Column column{.name = feature.name, .kind = feature.kind, .categories = feature.categories};
    if (feature.is_text)
      column.categories.emplace_back("It is a very good one, not 1 of the BAD: été, 東京");
    std::vector<double> numbers;
    for (std::size_t row = 0; row < cells.size(); ++row) {
      const bool is_blank = row + 1 == cells.size() && !feature.is_exposure;
      if (feature.kind == Kind::category) {
        const std::size_t code =
            is_blank ? feature.categories.size() : random.below(column.categories.size());
        column.codes.push_back(is_blank ? -1 : static_cast<std::int32_t>(code));
        cells[row].push_back(!feature.is_text ? enumerations_[input].values[code]
                             : is_blank       ? "0"
                                              : c::literal(column.categories[code]));
      } else {
        const bool has_range = std::isfinite(feature.high - feature.low);
        numbers.push_back(is_blank    ? NAN
                          : has_range ? random.uniform(feature.low, feature.high)
                                      : feature.typical + random.normal());
        cells[row].push_back(c::literal(numbers.back()));
      }
    }
    column.numbers = std::move(numbers);
    return column;
  }

  void add_self_test() {
    std::vector<std::vector<std::string>> cells(6);
    Table table{.rows = cells.size()};
    Random random(0);
    for (std::size_t i = 0; i < fields_.size(); ++i)
      table.columns.push_back(made_up(i, cells, random));
    const Predictions predictions = model_.predict(table);
    const std::vector<double>& answers =
        target_.has_classes() ? predictions.probabilities : predictions.values;
    std::vector<std::string> rows;
    rows.reserve(cells.size());
    for (const auto& row : cells) rows.push_back(c::braced(row));
    double scale = 1;
    for (const TargetColumn& column : target_.columns)
      scale = std::max(scale, std::abs(column.scale));
    const char* result = target_.has_classes()     ? "probabilities[i]"
                         : predictions.targets > 1 ? "prediction[i]"
                                                   : "prediction";
    text_ += fmt::format(
        fmt::runtime(kSelfTest), fmt::arg("p", prefix_), fmt::arg("rows", c::braced(rows)),
        fmt::arg("answers", c::braced_literals(answers)), fmt::arg("count", rows.size()),
        fmt::arg("width", answers.size() / rows.size()), fmt::arg("result", result),
        fmt::arg("tolerance", c::literal(1e-5 * scale)));
  }

  const Model& model_;
  const Target& target_;
  Program program_;
  std::string prefix_;
  c::Identifiers globals_;
  std::vector<c::Field> fields_;
  std::vector<Enumeration> enumerations_;  // one for each input
  std::string look_ups_;
  std::size_t text_bytes_ = 0;
  std::string text_;
};

}  // namespace

Export export_c(const Model& model, const std::string& prefix, const ExportOptions& options) {
  return HeaderWriter(model, prefix, options).write();
}

}  // namespace saltus
