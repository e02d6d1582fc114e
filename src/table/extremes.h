// Values that lie so far from the others that they are likely slips, or placeholders for missing.
#pragma once

#include <optional>
#include <string>

#include "saltus/table.h"

namespace saltus {

struct Extreme {
  double value;
  std::size_t first_row, count;
  double low, high;  // of the other values

  /// "homes.csv:14: column 'price' holds -999 in 3 cells, and otherwise numbers from 1 to 5."
  std::string text(const Table& table, const Column& column) const;
};

/// The first such value in a column of numbers, but for those that are `known`.
std::optional<Extreme> find_extreme(const Numbers& numbers, const std::vector<double>& known = {});

}  // namespace saltus
