#include "console.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "base/files.h"
#include "base/text.h"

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

std::string wrap(const std::string& text, std::size_t width) {
  std::string result;
  std::size_t used = 0;
  for (const std::string& word : split(text, ' ')) {
    const bool breaks = used > 0 && used + 1 + display_width(word) > width;
    if (used > 0) result += breaks ? '\n' : ' ';
    used = (breaks || used == 0 ? 0 : used + 1) + display_width(word);
    result += word;
  }
  return result;
}

std::string aligned(const std::vector<Row>& rows, const std::string& right) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t c = 0; c < row.size(); ++c)
      widths[c] = std::max(widths[c], display_width(printable(row[c])));
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t c = 0; c < row.size(); ++c) {
      const std::string cell = printable(row[c]);
      const std::string gap(widths[c] - display_width(cell), ' ');
      line.append("  ").append(c < right.size() && right[c] == 'r' ? gap + cell : cell + gap);
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

std::string figure(std::optional<double> value) {
  if (!value) return "-";
  const double size = std::abs(*value);
  if (size >= 1e12 || (size < 0.001 && size > 0)) return fmt::format("{:.3e}", *value);
  return fmt::format("{:.{}f}", *value,
                     size < 1 ? 4 : std::max(0, 3 - static_cast<int>(std::log10(size))));
}

void print(const std::string& text) { write_file("-", text); }

void warn(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings)
    fmt::print(stderr, "warning: {}\n", printable(warning));
}

ProgressBar::ProgressBar(const TrainOptions& options, bool quiet)
    : enabled_(!quiet && isatty(STDERR_FILENO) != 0), time_limit_(options.time_limit) {}

ProgressBar::~ProgressBar() {
  if (first_) std::fputs(kWipeLine, stderr);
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
