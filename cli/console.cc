#include "console.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace saltus::cli {
namespace {

constexpr const char* kWipeLine = "\r\x1b[K";

std::string duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60)
                        : fmt::format("{:.1f} h", seconds / 3600);
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

void print(const std::string& text) { write_file("-", text); }

void warn(const Messages& warnings) {
  for (const std::string& warning : warnings)
    fmt::print(stderr, "warning: {}\n", printable(warning));
}

ProgressBar::ProgressBar(const TrainOptions& options, bool quiet)
    : enabled_(!quiet && isatty(STDERR_FILENO) != 0), time_limit_(options.time_limit) {}

void ProgressBar::wipe() {
  if (first_) std::fputs(kWipeLine, stderr);
  first_.reset();
}

bool ProgressBar::show(const EpochReport& report) {
  if (!enabled_ || (report.seconds >= shown_at_ && report.seconds < shown_at_ + 0.1)) return true;
  if (!first_ || report.epoch <= first_->epoch) first_ = report;
  shown_at_ = report.seconds;
  const int timed_epochs = report.epoch - first_->epoch;
  const double pace =
      timed_epochs > 0 ? (report.seconds - first_->seconds) / timed_epochs : report.seconds;
  const double left = std::clamp(time_limit_.value_or(INFINITY) - report.seconds, 0.0,
                                 pace * (report.epochs - report.epoch));
  constexpr int kCells = 14;
  const auto filled = static_cast<int>(kCells * report.seconds / (report.seconds + left));
  std::string line = fmt::format("[{:#<{}}{:.<{}}] {}/{}  loss {}", "", filled, "", kCells - filled,
                                 report.epoch, report.epochs, figure(report.loss));
  if (report.validation_loss) line += "  validation " + figure(report.validation_loss);
  line += fmt::format("  up to {} left", duration(left));
  fmt::print(stderr, "{}{}", kWipeLine, line.substr(0, terminal_width() - 1));
  return true;
}

}  // namespace saltus::cli
