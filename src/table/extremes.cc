#include "table/extremes.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "table/lookup.h"

namespace saltus {
namespace {

constexpr std::size_t kMostExtremes = 3;  // distinct values at each end

bool is_all_nines(double value) {
  const std::string digits = fmt::format("{}", std::abs(value));
  return std::abs(value) >= 99 && digits.find_first_not_of("9.") == std::string::npos;
}

// The largest few distinct values of sign × the numbers, largest first.
std::vector<double> outermost(const std::vector<double>& values, double sign) {
  std::vector<double> top;
  for (const double value : values) {
    if (top.size() > kMostExtremes && sign * value <= top.back()) continue;
    const auto place = std::ranges::lower_bound(top, sign * value, std::greater());
    if (place == top.end() || *place != sign * value) top.insert(place, sign * value);
    top.resize(std::min(top.size(), kMostExtremes + 1));
  }
  return top;
}

}  // namespace

// A heavy tail thins out step by step. An extreme lies beyond a gap that is a hundred times the
// others' width or, if it looks made up as -999 does, twice that width.
std::optional<Extreme> find_extreme(const Numbers& numbers, const std::vector<double>& known) {
  std::vector<double> values;
  values.reserve(numbers.size());
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    if (std::isfinite(numbers[row]) && std::ranges::count(known, numbers[row]) == 0)
      values.push_back(numbers[row]);
  }
  if (values.size() < 20) return std::nullopt;
  std::vector<double> sample;
  for (std::size_t i = 0; i < 1000; ++i) sample.push_back(values[i * values.size() / 1000]);
  std::ranges::sort(sample);
  if (sample[250] == sample[750]) return std::nullopt;  // mostly one value, as with rare claims

  for (const double sign : {-1.0, 1.0}) {
    const std::vector<double> top = outermost(values, sign);
    for (std::size_t i = 0; i + 1 < top.size(); ++i) {
      const double width = 2 * (top[i + 1] - sign * sample[500]);
      if (width <= 0 || top[i] - top[i + 1] <= width * (is_all_nines(top[i]) ? 2 : 100)) continue;
      Extreme found{sign * top[i], 0,
                    static_cast<std::size_t>(std::ranges::count(values, sign * top[i])),
                    sample[500], sample[500]};
      while (numbers[found.first_row] != found.value) ++found.first_row;
      for (const double value : values) {
        if (sign * value < top[i])
          std::tie(found.low, found.high) =
              std::pair(std::min(found.low, value), std::max(found.high, value));
      }
      return found;
    }
  }
  return std::nullopt;
}

std::string Extreme::text(const Table& table, const Column& column) const {
  return fmt::format("{}: column {} holds {} in {}, and otherwise numbers from {:.6g} to {:.6g}.",
                     place_of(table, first_row), quote(column.name), value, counted(count, "cell"),
                     low, high);
}

}  // namespace saltus
