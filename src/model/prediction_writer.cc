#include "model/prediction_writer.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "base/fail.h"
#include "base/json.h"
#include "table/cells.h"
#include "table/lookup.h"

namespace saltus {
namespace {

Names contribution_names(const Model& model) {
  Names names = model.features();
  std::string base = "base";
  while (std::ranges::count(names, base) > 0) base += '_';
  names.push_back(base);
  return names;
}

Names output_names(const Model& model, bool has_intervals) {
  const Names targets = model.targets();
  const auto name_for = [&](const std::string& word, const std::string& target) {
    return targets.size() == 1 ? word : word + '_' + target;
  };
  Names names;
  for (const std::string& target : targets) names.push_back(name_for("prediction", target));
  for (const std::string& target : has_intervals ? targets : Names())
    append(names, Names{name_for("lower", target), name_for("upper", target)});
  for (const std::string& label :
       model.task() == Task::multilabel ? targets : Names(model.labels())) {
    names.push_back("p_" + label);
  }
  return names;
}

}  // namespace

PredictedRows output_columns(const Model& model, const Names& inputs,
                             const PredictOptions& options) {
  const Names& keep = options.keep;
  PredictedRows result;
  const bool keeps_all = keep == Names("all") && std::ranges::count(inputs, "all") == 0;
  result.kept =
      keeps_all ? std::vector<std::size_t>(inputs.size()) : select_columns(keep, inputs, "keep");
  if (keeps_all) std::iota(result.kept.begin(), result.kept.end(), 0);
  const Names own = options.explained ? contribution_names(model)
                                      : output_names(model, options.interval.has_value());
  for (const std::size_t c : result.kept)
    result.names.push_back((std::ranges::count(own, inputs[c]) > 0 ? "input_" : "") + inputs[c]);
  append(result.names, own);
  return result;
}

void PredictionWriter::begin(const Names& names) {
  for (const std::string& name : names) {
    const std::string separator = openings_.empty() ? "" : ",";
    openings_.push_back(json_ ? separator + cell(name) + ':' : separator);
    if (!json_) text_ += separator + cell(name);
  }
  text_ += json_ ? '[' : '\n';
}

PredictionWriter::PredictionWriter(const Model& model, const std::filesystem::path& output,
                                   const PredictOptions& options, bool raw)
    : file_(output), json_(options.json), raw_(raw), terminal_(file_.is_terminal()) {
  for (std::size_t t = 0; t < model.targets().size(); ++t) {
    auto& cells = labels_.emplace_back();
    for (const std::string& label : model.labels(t)) cells.push_back(cell(label));
  }
}

std::string PredictionWriter::cell(std::string_view text) const {
  if (json_) return Json(text).dump(-1, ' ', true);
  std::string plain = terminal_ ? printable(text) : std::string(text);
  if (!raw_ && needs_guard(text)) plain.insert(0, 1, '\'');
  // A spreadsheet may split on any of these, whatever separator the file uses.
  if (plain.find_first_of(",;|\t\"\r\n") == std::string::npos && !plain.starts_with('#'))
    return plain;
  std::string quoted = "\"";
  for (const char c : plain) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

void PredictionWriter::add(std::string_view cell) {
  text_.append(openings_[column_++]).append(cell);
}

void PredictionWriter::add(double number) {
  std::array<char, 32> digits{};
  add({digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), number)});
}

void PredictionWriter::write(const PredictedRows& rows) {
  const auto& [names, kept, cells, predictions, numbers] = rows;
  const std::size_t width = names.size() - kept.size() - predictions.targets;
  if (openings_.empty()) begin(names);
  for (std::size_t row = 0; row < predictions.rows; ++row, ++rows_) {
    column_ = 0;
    if (json_) text_ += rows_ == 0 ? "\n{" : ",\n{";
    for (std::size_t k = 0; k < kept.size(); ++k) add(cell(cells[row * kept.size() + k]));
    for (std::size_t t = 0; t < predictions.targets; ++t) {
      if (labels_[t].empty()) {
        add(predictions.value(row, t));
      } else {
        add(labels_[t][static_cast<std::size_t>(predictions.value(row, t))]);
      }
    }
    for (std::size_t c = 0; c < width; ++c) add(numbers[row * width + c]);
    text_ += json_ ? '}' : '\n';
  }
  file_.write(text_);
  text_.clear();
}

void PredictionWriter::finish() {
  if (json_) file_.write("\n]\n");
  file_.commit();
}

}  // namespace saltus
