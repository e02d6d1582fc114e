#include <algorithm>

#include "base/fail.h"
#include "base/files.h"
#include "base/limits.h"
#include "export/notes.h"

namespace saltus {

std::vector<std::string> matching_notes(const Program& program) {
  const auto has = [&](Kind kind) {
    return std::any_of(program.inputs.begin(), program.inputs.end(),
                       [&](const auto& input) { return input->kind == kind; });
  };
  std::vector<std::string> notes;
  if (has(Kind::number)) notes.emplace_back("Pass a missing number as NaN.");
  if (has(Kind::date)) notes.emplace_back("Pass a date as seconds since 1970, in UTC.");
  if (has(Kind::category)) {
    notes.emplace_back(
        "A category must be spelled as some training row spelled it. Any other spelling counts as "
        "unknown.");
  }
  for (const SchemaColumn* input : program.inputs) {
    if (input->is_exposure)
      notes.push_back(fmt::format("The exposure {} must be 0 or more, which is not checked.",
                                  quote(input->name)));
    if (input->unit_of)
      notes.push_back(
          fmt::format("Pass {} as one of {}.", quote(input->name), quote_some(input->categories)));
    if (!input->unit.empty() && !input->has_units)
      notes.push_back(
          fmt::format("Pass {} as a number in {}.", quote(input->name), quote(input->unit)));
  }
  return notes;
}

std::vector<std::string> export_model(const Model& model, const std::filesystem::path& path,
                                      const ExportOptions& options) {
  const std::string ending = fold_case(path.extension().string());
  if (ending != ".onnx" && ending != ".h" && ending != ".json") {
    misuse("{} must end in .onnx, .h or .json, which chooses the format.", quote(path.string()));
  }
  if (options.interval && ending == ".json")
    misuse("JSON cannot hold intervals. Export to .onnx or .h.");
  if (options.inputs != InputLayout::named && ending != ".onnx")
    misuse("{} is for ONNX.", option("inputs"));
  const Export result = ending == ".onnx" ? export_onnx(model, options)
                        : ending == ".h"  ? export_c(model, path.stem().string(), options)
                                          : export_json(model);
  write_file(path, result.bytes);
  return result.notes;
}

Model import_model(const std::filesystem::path& path) {
  return import_json(read_file(path, limits::kModelBytes), printable(path.string()));
}

}  // namespace saltus
