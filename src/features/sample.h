// One column's values on some rows, and statistics of them.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/rows.h"
#include "saltus/table.h"

namespace saltus {

struct ColumnSample {
  /// Throws on an infinite number.
  ColumnSample(const Table& table, const Column& column, RowSpan rows);

  std::size_t present = 0;
  std::size_t missing = 0;
  std::vector<double> numbers;  // those present, in the rows' order
  double low = 0;
  double high = 0;
  std::vector<std::size_t> counts;  // of each category
  std::size_t distinct_categories = 0;
};

[[noreturn]] void fail_on_infinity(const Table& table, const Column& column, std::size_t row);

struct Moments {
  double mean = 0;
  double deviation = 0;
};

/// Right at any scale that a double holds.
Moments moments_of(std::span<const double> values);
/// The power of ten that gives a `width` so many digits. A statistic is rounded to it so that it is
/// not one row's exact number.
double rounding_step(double width, int digits);

/// The values in order; of more than `most`, only so many, evenly spread.
std::vector<double> sorted_sample(std::span<const double> values, std::size_t most);
double quantile_of(std::span<const double> sorted, double share);

}  // namespace saltus
