// Scaling numbers into inputs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "cpu/kernels.h"
#include "saltus/table.h"

namespace saltus {

struct Feature;

/// Scaled numbers are held within this, so that no finite cell overflows the network.
constexpr double kLargestInput = 1e9;

/// The scaling of one feature.
struct Scale {
  Scale(const Feature& feature, Scaling scaling);

  double linear(double value) const {
    return std::min(std::max((value - centre) * gain, -limit), limit);
  }

  float operator()(double value) const {
    const double z = linear(value);
    return static_cast<float>(squashes ? squashed(z) : z);
  }

  double centre = 0;
  double gain = 1;
  double limit;
  bool squashes;
  double low;  // a number beyond these two is a surprise
  double high;
};

/// Features of one input each, whose columns lie side by side in memory, as those of an array do.
/// They are scaled a row at a time, in vectors.
class NumberRun {
 public:
  NumberRun(const Numbers& first, const Scale& scale) : first_(first), scale_(scale) { add(scale); }

  /// Takes in one more feature, if its column comes next.
  bool extend(const Numbers& next, const Scale& scale);
  std::size_t size() const { return centres_.size(); }
  bool fills_a_vector() const { return size() >= cpu::kLeastCellColumns; }

  /// For a run that fills a vector. False if a cell is missing or may be a surprise; what it wrote
  /// is then of no use.
  bool encode(std::size_t first, std::size_t count, float* out, std::size_t out_stride) const;

 private:
  void add(const Scale& scale);

  Numbers first_;
  Scale scale_;
  std::vector<double> centres_, gains_;
  std::vector<double> lows_, highs_;  // strictly between these, a scaled cell needs no care
};

}  // namespace saltus
