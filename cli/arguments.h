// The command line, parsed.
#pragma once

#include <optional>
#include <string>

#include "run.h"

namespace saltus::cli {

struct Arguments {
  void (*command)(Arguments&) = nullptr;
  const Formats* formats = nullptr;
  std::vector<std::string> words;  // as typed, from the command's name
  std::string file;
  std::string report;
  std::string model;
  std::string output;
  std::string validation_file;
  std::string weights_file;
  std::string history_file;
  std::vector<std::string> names;
  std::vector<double> points;
  std::optional<int> row;
  int folds = 5;
  bool backward = false;
  bool json = false;
  bool force = false;
  bool quiet = false;
  ReadOptions reading;
  TrainOptions training;
  PredictOptions predicting;
  CompareOptions contest;
  ExportOptions exporting;
};

/// Nothing if the call only asked for help or the version. Throws a UsageError.
std::optional<Arguments> parse_arguments(const std::vector<std::string>& words);

}  // namespace saltus::cli
