#include "features/sample.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "base/fail.h"
#include "base/pages.h"
#include "base/random.h"
#include "table/lookup.h"

namespace saltus {
namespace {

// Copies those that are present, and returns their count; if there are any, it sets their range.
[[gnu::noinline]] std::size_t gather_numbers(const Numbers& numbers, RowSpan rows, double* to,
                                             double& low, double& high) {
  std::size_t count = 0;
  double least = INFINITY;
  double most = -INFINITY;
  for (const std::uint32_t row : rows) {
    const double value = to[count] = numbers[row];
    count += std::isnan(value) ? 0 : 1;
    least = std::min(least, value);  // both pass over NaN
    most = std::max(most, value);
  }
  if (count > 0) std::tie(low, high) = std::pair(least, most);
  return count;
}

}  // namespace

void fail_on_infinity(const Table& table, const Column& column, std::size_t row) {
  fail("{}: column {} holds infinity. Make it a number, or NaN if it is missing.",
       place_of(table, row), quote(column.name));
}

ColumnSample::ColumnSample(const Table& table, const Column& column, RowSpan rows) {
  if (column.kind == Kind::category) {
    counts.resize(column.categories.size() + 1);
    for (const std::uint32_t row : rows) ++counts[column.codes[row] + 1];
    present = rows.size() - counts[0];
    counts.erase(counts.begin());
    distinct_categories = counts.size() - std::count(counts.begin(), counts.end(), 0);
  } else if (column.kind != Kind::ignored) {
    reserve_large(numbers, rows.size());
    numbers.resize(rows.size());
    present = gather_numbers(column.numbers, rows, numbers.data(), low, high);
    numbers.resize(present);
    if (std::isinf(low) || std::isinf(high)) {
      const auto is_infinite = [&](std::uint32_t row) { return std::isinf(column.numbers[row]); };
      fail_on_infinity(table, column, *std::ranges::find_if(rows, is_infinite));
    }
  }
  missing = column.kind == Kind::ignored ? 0 : rows.size() - present;
}

Moments moments_of(std::span<const double> values) {
  const auto fold = [values](const auto& join, const auto& term) {
    return std::transform_reduce(values.begin(), values.end(), 0.0, join, term);
  };
  const double largest = fold([](double a, double b) { return std::max(a, b); },
                              [](double value) { return std::abs(value); });
  if (largest < 1e-300) return {};
  // Scaling by a power of two is exact, and keeps the squares from overflowing or vanishing.
  const double unit = std::ldexp(1, std::ilogb(largest));
  const double inverse = 1 / unit;
  const auto count = static_cast<double>(values.size());
  const double first = values[0] * inverse;
  const double mean =
      first + fold(std::plus(), [&](double value) { return value * inverse - first; }) / count;
  const double squares = fold(std::plus(), [&](double value) {
    return (value * inverse - mean) * (value * inverse - mean);
  });
  return {mean * unit, std::sqrt(squares / count) * unit};
}

double rounding_step(double width, int digits) {
  return std::pow(10, std::clamp(std::floor(std::log10(width)) + 1 - digits, -300.0, 300.0));
}

std::vector<double> sorted_sample(std::span<const double> values, std::size_t most) {
  std::vector<double> sample;
  for (const std::uint32_t row : spread_rows(std::min(values.size(), most), values.size()))
    sample.push_back(values[row]);
  std::sort(sample.begin(), sample.end());
  return sample;
}

double quantile_of(std::span<const double> sorted, double share) {
  const double place = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   place - std::floor(place));
}

}  // namespace saltus
