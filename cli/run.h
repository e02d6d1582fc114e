// The command line as a function, which the Python package calls too.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "saltus/saltus.h"

namespace saltus::cli {

/// The formats other than delimited text. The Python package has their libraries.
struct Formats {
  std::unique_ptr<Source> (*open)(const std::filesystem::path& path, const ReadOptions& reading);
  /// As Model::predict_file, for an output with the `ending` ".parquet" or ".xlsx".
  std::vector<std::string> (*predict)(const Model& model, const std::filesystem::path& input,
                                      const std::filesystem::path& output,
                                      const std::string& ending, const PredictOptions& options,
                                      const ReadOptions& reading);
  /// The page that the package carries.
  std::string (*playground)();
};

/// Returns the exit status. Without `formats`, a command that needs them is handed to the Python
/// package's program `saltus-formats`, if that is installed beside this one.
int run(const std::vector<std::string>& words, const Formats* formats);

}  // namespace saltus::cli
