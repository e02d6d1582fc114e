#include "plans/memory.h"

#include <cmath>

#include "base/cores.h"
#include "base/fail.h"
#include "table/cells.h"

namespace saltus {
namespace {

// "500MB", "1.5 GiB" or "2g"; a bare number is bytes.
double bytes_in(const std::string& text) {
  const std::string folded = fold_case(text);
  const std::size_t end = std::min(folded.find_first_not_of("0123456789."), folded.size());
  const std::optional<double> number = parse_number(folded.substr(0, end), '.');
  const std::string_view unit = trimmed(std::string_view(folded).substr(end));
  if (number && (unit.empty() || unit == "b")) return *number;
  const std::size_t power =
      unit.empty() ? std::string_view::npos : std::string_view("kmgt").find(unit[0]);
  const std::string_view rest = unit.substr(unit.empty() ? 0 : 1);
  if (!number || power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib"))
    misuse("{} takes a size, such as 500MB or 2GB, and not {}.", option("memory"), quote(text));
  return *number * std::pow(rest == "ib" ? 1024 : 1000, power + 1);
}

}  // namespace

MemoryShares::MemoryShares(const TrainOptions& given) {
  constexpr double kLeast = 50e6;
  static const double kSafe = static_cast<double>(allowed_memory()) / 2;
  const double all = given.memory.empty() ? kSafe : std::min(bytes_in(given.memory), 1e18);
  if (all < kLeast && !given.memory.empty())
    misuse("{} must be 50MB or more, not {}.", option("memory"), quote(given.memory));
  // Python and its readers need this much. It is set aside without them too, so that a table gives
  // the same model in any format.
  const double free = all - std::min(200e6, 0.4 * all);
  table = static_cast<std::size_t>(0.6 * free);
  store = static_cast<std::size_t>(0.3 * free);
  tallies = static_cast<std::size_t>(0.1 * free);
}

}  // namespace saltus
