// Scaling numbers into inputs.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "formulas/scalars.h"
#include "table/schema.h"

namespace saltus {

/// z = (value - centre) × gain, held within ±limit so that no finite cell overflows the network.
struct Scale {
  Scale() = default;
  Scale(Scaling scaling, double given_centre, double given_gain)
      : squashes(scaling == Scaling::robust) {
    if (scaling == Scaling::none) return;
    centre = given_gain != 0 ? given_centre : 0;  // as 0 × an overflow is NaN
    gain = given_gain;
    limit = 1e9;
  }

  double linear(double value) const {
    return std::min(std::max((value - centre) * gain, -limit), limit);
  }
  float operator()(double value) const {
    const double z = linear(value);
    return static_cast<float>(squashes ? squashed(z) : z);
  }

  double centre = 0;
  double gain = 1;
  double limit = std::numeric_limits<float>::max();
  bool squashes = false;
};

/// The numbers that raise no warning: the training range, and as much again on each side.
struct UsualRange {
  explicit UsualRange(const SchemaColumn& column)
      : low(std::max(column.low - (column.high - column.low),
                     std::numeric_limits<double>::lowest())),
        high(std::min(column.high + (column.high - column.low),
                      std::numeric_limits<double>::max())) {}

  double low, high;
};

/// Columns that are adjacent in memory, as those of an array are. They are scaled a row at a time,
/// with vector instructions.
class NumberRun {
 public:
  /// Takes in one more column, if it is the first or lies right after the last.
  bool extend(const Numbers& next, const Scale& scale, UsualRange range);
  std::size_t size() const { return centres_.size(); }

  /// For at least kLeastCellColumns columns. False if a cell is missing or may be outside its usual
  /// range; what it wrote is then of no use.
  bool encode(std::size_t first, std::size_t count, float* out, std::size_t out_stride) const;

 private:
  Numbers first_;
  bool squashes_ = false;
  std::vector<double> centres_, gains_;
  std::vector<double> lows_, highs_;  // the usual ranges, scaled
};

}  // namespace saltus
