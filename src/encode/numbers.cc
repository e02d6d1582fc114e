#include "encode/numbers.h"

#include <cmath>
#include <limits>

#include "encode/encoder.h"

namespace saltus {

Scale::Scale(const Feature& feature, Scaling scaling)
    : limit(scaling == Scaling::none ? std::numeric_limits<float>::max() : kLargestInput),
      squashes(scaling == Scaling::robust) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  const double range = feature.high - feature.low;
  low = std::max(feature.low - range, -kLargest);
  high = std::min(feature.high + range, kLargest);
  if (scaling == Scaling::none) return;
  centre = feature.gain != 0 ? feature.centre : 0;  // as 0 × an overflow is NaN
  gain = feature.gain;
}

void NumberRun::add(const Scale& scale) {
  centres_.push_back(scale.centre);
  gains_.push_back(scale.gain);
  lows_.push_back(scale.linear(scale.low));
  highs_.push_back(scale.linear(scale.high));
  if (scale.low < scale.high || scale.gain == 0) return;
  // A constant's one value must lie between them too.
  lows_.back() = std::nextafter(lows_.back(), -INFINITY);
  highs_.back() = std::nextafter(highs_.back(), INFINITY);
}

bool NumberRun::extend(const Numbers& next, const Scale& scale) {
  const auto follows = [&](const auto* start, const auto* own) {
    return start != nullptr && own == start + size();
  };
  if (next.stride() != first_.stride() ||
      !(follows(first_.floats(), next.floats()) || follows(first_.doubles(), next.doubles()))) {
    return false;
  }
  add(scale);
  return true;
}

bool NumberRun::encode(std::size_t first, std::size_t count, float* out,
                       std::size_t out_stride) const {
  const auto encode_from = [&]<class T>(const T* start) {
    return cpu::kernels<T>().standardise(
        {.first = start + static_cast<std::ptrdiff_t>(first) * first_.stride(),
         .stride = first_.stride(),
         .extent = {count, size()},
         .centres = centres_.data(),
         .gains = gains_.data(),
         .lows = lows_.data(),
         .highs = highs_.data(),
         .squashes = scale_.squashes},
        {out, out_stride});
  };
  return first_.floats() != nullptr ? encode_from(first_.floats()) : encode_from(first_.doubles());
}

}  // namespace saltus
