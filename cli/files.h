// The files that a command reads.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "arguments.h"
#include "console.h"
#include "outputs.h"

namespace saltus::cli {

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
