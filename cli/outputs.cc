#include "outputs.h"

#include <algorithm>

#include "console.h"

namespace saltus::cli {
namespace {

struct Signature {
  const char* noun;
  std::string_view endings;  // that it may have, of kKnownEndings
  Names marks;               // one of which is near the start of any such file
};

// Any other ending is the user's own, and promises nothing.
constexpr std::string_view kKnownEndings =
    " .saltus .safetensors .csv .txt .json .html .htm .onnx .h .tsv .jsonl .ndjson .xlsx .xls .ods "
    ".parquet .arrow "
    ".feather .gz .zip .zst .bz2 .xz .pkl .pickle .joblib .pt .h5 .npy .pdf .png .svg .xml .db "
    ".sqlite ";

Signature signature_of(Content content) {
  switch (content) {
    case Content::model:
      return {"a model", " .saltus .safetensors ", R"({"__metadata__":{"checksum")"};
    case Content::predictions:
      return {"predictions", " .csv .txt .json .parquet .xlsx ", {"prediction", "[\n]"}};
    case Content::contributions:
      return {
          "contributions", " .csv .txt .json .parquet .xlsx ", {",base\n", "\"base\":", "[\n]"}};
    case Content::history:
      return {"a history", " .csv .txt ", "epoch,loss,"};
    case Content::report:
      return {"a report", " .html .htm ", "<title>Saltus</title>"};
    case Content::playground:
      return {"the playground", " .html .htm ", "<title>Saltus playground</title>"};
    case Content::exported:
      return {"an export", " .onnx .h .json ", {"\x06saltus", "A Saltus model", R"("task":)"}};
    case Content::checkpoint:
      break;
  }
  return {"a checkpoint", kKnownEndings, ""};  // the library checks its contents
}

void check_content(const Output& output, bool force) {
  const auto [noun, endings, marks] = signature_of(output.content);
  const std::string ending = ' ' + ending_of(output.path) + ' ';
  if (kKnownEndings.find(ending) != std::string_view::npos &&
      endings.find(ending) == std::string_view::npos)
    misuse("{} names a format that Saltus does not write for {}. Use one of:{}", quote(output.path),
           noun, endings);
  const std::string start = start_of_file(output.path, 4096);
  const auto is_there = [&](const std::string& mark) {
    return start.find(mark) != std::string::npos;
  };
  // A workbook or a Parquet file shows nothing of its columns at its start, so it may be data.
  if (!force && !start.empty() && std::ranges::none_of(marks, is_there))
    misuse(
        "{} is already there, and does not seem to be {}. Pass --force to replace it, or name "
        "another file.",
        quote(output.path), noun);
}

}  // namespace

std::string ending_of(const std::string& path) {
  std::string ending = std::filesystem::path(path).extension().string();
  for (char& c : ending) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c + ' ') : c;
  return ending;
}

void check_outputs(const Arguments& arguments, const std::vector<Output>& outputs) {
  std::vector<std::string> taken{arguments.file, arguments.model, arguments.validation_file,
                                 arguments.weights_file};
  for (const Output& output : outputs) {
    if (output.path.empty()) continue;
    for (const std::string& other : taken) check_distinct(output.path, other);
    if (output.content != Content::checkpoint)
      check_distinct(output.path, arguments.training.resume);
    check_writable(output.path);
    check_content(output, arguments.force);
    taken.push_back(output.path);
  }
}

}  // namespace saltus::cli
