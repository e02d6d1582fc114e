// Text for a person at a terminal.
#pragma once

#include <fmt/format.h>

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
  /// Of the training that is done, within a long epoch.
  void show_share(double share);
  void show_reading(std::size_t rows);
  void wipe();

 private:
  /// Whether it is time to draw again.
  bool is_due();
  void draw(const std::string& line);
  bool enabled_;
  std::optional<double> time_limit_;
  std::optional<EpochReport> first_;
  bool is_drawn_ = false;
  std::string figures_;  // of the last epoch
  std::chrono::steady_clock::time_point due_ = std::chrono::steady_clock::now();
};

}  // namespace saltus::cli
