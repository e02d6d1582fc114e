#include "features/scale.h"

#include <cmath>

namespace saltus {

bool NumberRun::extend(const Numbers& next, const Scale& scale, UsualRange range) {
  if (centres_.empty()) first_ = next;
  const auto follows = [&](const auto* start, const auto* own) {
    return start != nullptr && own == start + size();
  };
  if (next.stride() != first_.stride() ||
      !(follows(first_.floats(), next.floats()) || follows(first_.doubles(), next.doubles()))) {
    return false;
  }
  squashes_ = scale.squashes;
  centres_.push_back(scale.centre);
  gains_.push_back(scale.gain);
  // The kernel's bounds are strict, and a constant's one value must lie between them.
  const bool is_constant = range.low == range.high && scale.gain != 0;
  const auto bound = [&](double x, double away) {
    return is_constant ? std::nextafter(x, away) : x;
  };
  lows_.push_back(bound(scale.linear(range.low), -INFINITY));
  highs_.push_back(bound(scale.linear(range.high), INFINITY));
  return true;
}

bool NumberRun::encode(std::size_t first, std::size_t count, float* out,
                       std::size_t out_stride) const {
  const auto encode_from = [&]<class T>(const T* start) {
    return standardise<T>(
        {start + static_cast<std::ptrdiff_t>(first) * first_.stride(), first_.stride(), count,
         size(), centres_.data(), gains_.data(), lows_.data(), highs_.data(), squashes_},
        out, out_stride);
  };
  return first_.floats() != nullptr ? encode_from(first_.floats()) : encode_from(first_.doubles());
}

}  // namespace saltus
