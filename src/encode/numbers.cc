#include "encode/numbers.h"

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
  lows_.push_back(static_cast<float>(scale.linear(scale.low)));
  highs_.push_back(static_cast<float>(scale.linear(scale.high)));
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

template <bool squashes, class T>
bool NumberRun::encode_as(const T* cells, std::size_t count, float* out,
                          std::size_t out_stride) const {
  for (; count > 0; --count, cells += first_.stride(), out += out_stride) {
    int all_usual = -1;  // with no early exit, the loop is vectorised
    for (std::size_t f = 0; f < size(); ++f) {
      const double z = (cells[f] - centres_[f]) * gains_[f];
      const auto input = static_cast<float>(z);
      all_usual &= -static_cast<int>(input > lows_[f]) & -static_cast<int>(input < highs_[f]);
      out[f] = squashes ? static_cast<float>(Scale::squashed(z)) : input;
    }
    if (all_usual == 0) return false;
  }
  return true;
}

bool NumberRun::encode(std::size_t first, std::size_t count, float* out,
                       std::size_t out_stride) const {
  const auto encode_from = [&](const auto* start) {
    const auto* cells = start + static_cast<std::ptrdiff_t>(first) * first_.stride();
    return scale_.squashes ? encode_as<true>(cells, count, out, out_stride)
                           : encode_as<false>(cells, count, out, out_stride);
  };
  return first_.floats() != nullptr ? encode_from(first_.floats()) : encode_from(first_.doubles());
}

}  // namespace saltus
