// Text for a person at a terminal.
#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <string>
#include <vector>

#include "saltus/saltus.h"

namespace saltus::cli {

template <class... Args>
[[noreturn]] void misuse(fmt::format_string<Args...> format, Args&&... args) {
  throw UsageError(fmt::format(format, std::forward<Args>(args)...));
}

/// To standard output. Throws if that fails.
void print(const std::string& text);
void warn(const Messages& warnings);

/// A progress bar on standard error, if that is a terminal. It is wiped at the end.
class ProgressBar {
 public:
  explicit ProgressBar(const TrainOptions& options, bool quiet);
  ~ProgressBar() { wipe(); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  bool show(const EpochReport& report);
  void wipe();

 private:
  bool enabled_;
  std::optional<double> time_limit_;
  std::optional<EpochReport> first_;
  double shown_at_ = -1;
};

}  // namespace saltus::cli
