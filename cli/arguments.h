// The command line, parsed.
#pragma once

#include <optional>
#include <string>

#include "saltus/saltus.h"

namespace saltus::cli {

struct Arguments {
  void (*command)(Arguments&) = nullptr;
  std::string file;
  std::string model;
  std::string output;
  std::string validation_file;
  std::string weights_file;
  std::string history_file;
  int folds = 5;
  bool json = false;
  bool force = false;
  bool quiet = false;
  ReadOptions reading;
  TrainOptions training;
  PredictOptions predicting;
};

/// Nothing if the call only asked for help or the version. Throws a UsageError.
std::optional<Arguments> parse_arguments(int count, char** words);

}  // namespace saltus::cli
