// The files that a command reads.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "arguments.h"
#include "console.h"
#include "outputs.h"

namespace saltus::cli {

/// Whether the output's ending asks for a format of Formats::predict.
bool has_typed_output(const Arguments& arguments);
/// The name of a format that the command needs from Formats; empty if there is none.
std::string other_format(const Arguments& arguments);

std::unique_ptr<Source> open_table(const Arguments& arguments, const std::string& path,
                                   const ReadOptions& reading);
inline std::unique_ptr<Source> open_table(const Arguments& arguments) {
  return open_table(arguments, arguments.file, arguments.reading);
}

/// With any threshold that the command gives.
Model load_model(const Arguments& arguments);

/// Opens the table that a command trains on, and sets up the options' clock and progress bar.
class TrainingInput {
 public:
  explicit TrainingInput(Arguments& arguments);

  Source& source() { return *source_; }
  /// These two also read the files that the training options refer to.
  const Table& read_whole();
  const TrainingTable& read_within_memory();

  ProgressBar bar;

 private:
  void read_other_files();

  Arguments& arguments_;
  std::unique_ptr<Source> source_;
  TrainingTable rows_;
  std::optional<Table> validation_;
};

}  // namespace saltus::cli
