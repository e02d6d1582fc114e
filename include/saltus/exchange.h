// Models out to other formats, and in from JSON. docs/deployment.md describes each.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "saltus/model.h"

namespace saltus {

struct Export {
  std::string bytes{};
  std::vector<std::string> notes{};  ///< What its user needs to know.
};

struct ExportOptions {
  std::optional<double>
      interval{};  ///< A level, such as 0.9, at which to add prediction intervals.
  InputLayout inputs = InputLayout::named;
};

Export export_onnx(const Model& model, const ExportOptions& options = {});
/// A C99 header, in which every name begins with `prefix`.
Export export_c(const Model& model, const std::string& prefix, const ExportOptions& options = {});
/// For one network without embeddings.
Export export_json(const Model& model);

/// Writes the format that the path ends in (.onnx, .h or .json), and returns the notes.
std::vector<std::string> export_model(const Model& model, const std::filesystem::path& path,
                                      const ExportOptions& options = {});

/// `name` is for messages.
Model import_json(std::string_view text, const std::string& name = "the JSON");
Model import_model(const std::filesystem::path& path);

}  // namespace saltus
