// Guards on the files that a command writes.
#pragma once

#include <string>
#include <vector>

#include "arguments.h"

namespace saltus::cli {

enum class Content {
  model,
  predictions,
  contributions,
  history,
  report,
  playground,
  exported,
  checkpoint
};

struct Output {
  std::string path;  // empty if it is not wanted
  Content content;
};

/// Runs before any work, so that none is lost to a bad path. It refuses an output that is also an
/// input, an ending that promises another format, and without --force a file of another kind.
void check_outputs(const Arguments& arguments, const std::vector<Output>& outputs);

/// In lower case, with its point.
std::string ending_of(const std::string& path);

}  // namespace saltus::cli
