#include "report/format.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace saltus {
std::string wrap(const std::string& text, std::size_t width, const std::string& indent) {
  std::string result;
  std::size_t used = 0;
  for (const std::string& word : split(text, ' ')) {
    const bool breaks = used > 0 && used + 1 + display_width(word) > width;
    if (used > 0) result += breaks ? '\n' + indent : " ";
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

}  // namespace saltus
