#include "console.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>

namespace saltus::cli {
namespace {

constexpr const char* kWipeLine = "\r\x1b[K";

std::string duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60)
                        : fmt::format("{:.1f} h", seconds / 3600);
}

std::string bar_of(double share) {
  constexpr int kCells = 14;
  const auto filled = static_cast<int>(kCells * share);
  return fmt::format("[{:#<{}}{:.<{}}]", "", filled, "", kCells - filled);
}

}  // namespace

void print(const std::string& text) { write_file("-", text); }

void warn(const Messages& warnings) {
  for (const std::string& warning : warnings)
    fmt::print(stderr, "warning: {}\n", printable(warning));
}

ProgressBar::ProgressBar(const TrainOptions& options, bool quiet)
    : enabled_(!quiet && terminal_width()), time_limit_(options.time_limit) {}

void ProgressBar::wipe() {
  if (std::exchange(is_drawn_, false)) std::fputs(kWipeLine, stderr);
  first_.reset();
}

bool ProgressBar::is_due() {
  const auto now = std::chrono::steady_clock::now();
  if (!enabled_ || now < due_) return false;
  due_ = now + std::chrono::milliseconds(100);
  return true;
}

void ProgressBar::draw(const std::string& line) {
  fmt::print(stderr, "{}{}", kWipeLine, line.substr(0, terminal_width().value_or(80) - 1));
  is_drawn_ = true;
}

void ProgressBar::show_reading(std::size_t rows) {
  constexpr std::size_t kLongRead = 100'000;
  if (rows >= kLongRead && is_due()) draw(fmt::format("reading row {}", rows));
}

void ProgressBar::show_share(double share) {
  if (is_due()) draw(fmt::format("{} {:.0f}%{}", bar_of(share), 100 * share, figures_));
}

bool ProgressBar::show(const EpochReport& report) {
  if (!enabled_) return true;
  figures_ = "  loss " + figure(report.loss);
  if (report.validation_loss) figures_ += "  validation " + figure(*report.validation_loss);
  if (!is_due()) return true;
  if (!first_ || report.epoch <= first_->epoch) first_ = report;
  const int timed_epochs = report.epoch - first_->epoch;
  const double pace =
      timed_epochs > 0 ? (report.seconds - first_->seconds) / timed_epochs : report.seconds;
  const double left = std::clamp(time_limit_.value_or(INFINITY) - report.seconds, 0.0,
                                 pace * (report.epochs - report.epoch));
  draw(fmt::format("{} {}/{}{}  up to {} left", bar_of(report.seconds / (report.seconds + left)),
                   report.epoch, report.epochs, figures_, duration(left)));
  return true;
}

}  // namespace saltus::cli
