// The files that a command names.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "arguments.h"
#include "console.h"

namespace saltus::cli {

/// Before any work, so that none is lost to a bad path, and no input to an output.
void check_outputs(const Arguments& arguments, const std::vector<std::string>& outputs);

/// With any threshold that the command gives.
Model load_model(const Arguments& arguments);

/// Reads the tables and files that the training options refer to, and sets up their progress bar.
struct TrainingInput {
  explicit TrainingInput(Arguments& arguments);

  Table table;
  std::optional<Table> validation;
  ProgressBar bar;
};

}  // namespace saltus::cli
