// Numbers as people write them with more beside the digits. A quantity is a number and a unit; a
// range is two quantities, and stands for its middle; a duration is a sum of quantities of time.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace saltus {

struct Quantity {
  double value = 0;
  std::string
      unit{};  // in lower case and the singular; "s" for a duration; perhaps a currency sign
};

/// 12, $12, 74 bhp, 51,000 mi., 19M, 10,000+, 735-739, 2h 50m, 31:05:10, 1 days 07:05:10
std::optional<Quantity> parse_quantity(std::string_view text, char decimal);

/// 0 if it is not a unit of time.
double seconds_in(std::string_view unit);

}  // namespace saltus
