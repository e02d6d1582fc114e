// The C functions that an exported header may need. @ stands for its prefix.
#pragma once

#include <string_view>

namespace saltus::c {

constexpr std::string_view kCopy = R"(
static inline void @_copy(const float *from, int count, float *to) {
  for (int i = 0; i < count; ++i) to[i] = from[i];
}
)";

constexpr std::string_view kStandardise = R"(
static inline float @_standardise(double x, double centre, double gain, double limit, int squash) {
  double z = (x - centre) * gain;
  z = z < -limit ? -limit : z > limit ? limit : z;
  return (float)(squash ? z / sqrt(1 + z * z / 9) : z);
}
)";

constexpr std::string_view kCycle = R"(
static inline void @_cycle(double x, double period, float *out) {
  const float angle = (float)(fmod(x, period) / period * 6.283185307179586);
  out[0] = cosf(angle);
  out[1] = sinf(angle);
}
)";

constexpr std::string_view kInterpolate = R"(
static inline float @_interpolate(double x, const double *knots, const float *ranks, int count) {
  int i = 0;
  while (i + 2 < count && knots[i + 1] <= x) ++i;
  const double share = (x - knots[i]) / (knots[i + 1] - knots[i]);
  return ranks[i] + (float)(share < 0 ? 0 : share > 1 ? 1 : share) * (ranks[i + 1] - ranks[i]);
}
)";

constexpr std::string_view kFinite = R"(
static inline double @_finite(double x) { return isinf(x) ? (double)NAN : x; }
)";

constexpr std::string_view kFindGroup = R"(
static inline float @_find_group(const double *parts, int count, const double *keys, int size) {
  double key = 0;
  int low = 0;
  for (int i = 0; i < count; ++i)
    key = fmod(key * 2097143 + floor(fmin(fmax(parts[i], -1e15), 1e15)), 2147483647.0);
  for (int high = size; low < high;) {
    const int middle = (low + high) / 2;
    if (keys[middle] < key) low = middle + 1; else high = middle;
  }
  return (float)(low < size && keys[low] == key ? low : size);
}
)";

// As features/terms.h and features/text.cc. Hashes are cut to 32 bits wherever they are made.
constexpr std::string_view kScoreText = R"(
static inline void @_score_text(const char *text, int has_grams, const float *terms, int size,
                                const float *table, int width, float *out) {
#define SALTUS_MIX(hash, c) (((hash) ^ (c)) * 16777619ul & 0xfffffffful)
#define SALTUS_ALONE(c) ((c) >= 0x2070 || (c) - 0xe00 < 0x100)
  unsigned long word = 0, previous = 1, whole = 2, last = ' ', two = 3, three = 4;
  int words = 0;
  for (int i = 0; i < width; ++i) out[i] = 0;
  for (int at = 0; last != 0;) {
    unsigned long c = at < 4096 ? (unsigned char)text[at] : 0, hashes[5];
    int count = 0;
    if (c != 0) {
      ++at;
      if (c >= 0xc0) {
        c &= c >= 0xf0 ? 0x07 : c >= 0xe0 ? 0x0f : 0x1f;
        while ((text[at] & 0xc0) == 0x80) c = (c << 6 | (text[at++] & 0x3f)) & 0xfffffffful;
      }
      if (c - 0xff01 < 0x5e) c -= 0xfee0;
      if (c - 'A' < 26 || c - 0xc0 < 31 || c - 0x391 < 25 || c - 0x410 < 32) c += 32;
      if (!(c - 'a' < 26 || c - '0' < 10 || (c >= 0xc0 && c - 0x2000 >= 0x70 && c - 0x3000 >= 0x40)))
        c = ' ';
    }
    if (word != 0 && (c <= ' ' || SALTUS_ALONE(c) || SALTUS_ALONE(last))) {
      hashes[count++] = word;
      hashes[count++] = SALTUS_MIX(SALTUS_MIX(previous, 5), word);
      whole = SALTUS_MIX(SALTUS_MIX(whole, 6), word);
      previous = word;
      word = 0;
      ++words;
    }
    if (c > ' ') word = SALTUS_MIX(word != 0 ? word : 2166136261ul, c);
    if (has_grams && (c > ' ' || last > ' ')) {
      hashes[count++] = SALTUS_MIX(three, c | ' ');
      hashes[count++] = three = SALTUS_MIX(two, c | ' ');
      two = SALTUS_MIX(SALTUS_MIX(7ul, last), c | ' ');
    }
    if (c == 0 && words > 0) hashes[count++] = whole;
    last = c;
    for (int h = 0; h < count; ++h) {
      const float term = (float)((hashes[h] * 2654435761ul & 0xfffffffful) >> 10);
      int low = 0;
      for (int high = size; low < high;) {
        const int middle = (low + high) / 2;
        if (terms[middle] < term) low = middle + 1; else high = middle;
      }
      if (low < size && terms[low] != term) low = size;
      for (int i = 0; i < width; ++i) out[i] += table[low * width + i];
    }
  }
  for (int i = 0; i + 1 < width; ++i) out[i] /= sqrtf(out[width - 1] + 1);
  out[width - 1] = logf(1.0f + (float)words) / 2;
#undef SALTUS_MIX
#undef SALTUS_ALONE
}
)";

constexpr std::string_view kOneHot = R"(
/* An unknown category takes the training shares. */
static inline void @_one_hot(int code, const float *shares, int count, float *out) {
  for (int i = 0; i < count; ++i) out[i] = code >= count ? shares[i] : (float)(code == i);
}
)";

constexpr std::string_view kWaves = R"(
/* Three outputs of each rank, as mixes of eight learned waves. */
static inline void @_waves(const float *ranks, int count, const float *frequencies,
                           const float *phases, const float *mix, float *out) {
  for (int i = 0; i < 3 * count; ++i) out[i] = 0;
  for (int k = 0; k < 8; ++k) {
    for (int r = 0; r < count; ++r) {
      const float turns = frequencies[k * count + r] * ranks[r] + phases[k * count + r];
      const float wave = cosf(6.2831855f * (turns - floorf(turns)));
      for (int o = 0; o < 3; ++o) out[o * count + r] += mix[(3 * k + o) * count + r] * wave;
    }
  }
}
)";

constexpr std::string_view kSteps = R"(
/* Adds a learned function of the rank, linear between even steps from -1.7 to 1.7. */
static inline void @_steps(const float *ranks, int count, const float *values, int steps,
                           float *out) {
  for (int i = 0; i < 3 * count; ++i) {
    const float last = (float)steps;
    const float place = fminf(fmaxf(ranks[i % count] * (last / 3.4f) + last / 2, 0), last);
    const int below = (int)fminf(place, last - 1);
    const float *pair = values + i * (steps + 1) + below;
    out[i] += pair[0] + (place - (float)below) * (pair[1] - pair[0]);
  }
}
)";

constexpr std::string_view kDense = R"(
static inline void @_dense(const float *in, int inputs, const float *weights, const float *biases,
                           int units, float *out) {
  const int rest = units - units % 16;
  for (int unit = 0; unit < rest; unit += 16) { /* sixteen sums at once keep the processor busy */
    float a[4] = {0}, b[4] = {0}, c[4] = {0}, d[4] = {0};
    for (int i = 0; i < inputs; ++i) {
      const float x = in[i], *w = weights + i * units + unit;
      for (int k = 0; k < 4; ++k) {
        a[k] += x * w[k], b[k] += x * w[4 + k], c[k] += x * w[8 + k], d[k] += x * w[12 + k];
      }
    }
    for (int k = 0; k < 4; ++k) {
      float *to = out + unit + k;
      to[0] = a[k], to[4] = b[k], to[8] = c[k], to[12] = d[k];
    }
  }
  for (int unit = rest; unit < units; ++unit) {
    float sum = 0;
    for (int i = 0; i < inputs; ++i) sum += in[i] * weights[i * units + unit];
    out[unit] = sum;
  }
  for (int unit = 0; biases && unit < units; ++unit) out[unit] += biases[unit];
}
)";

constexpr std::string_view kSoftmax = R"(
static inline void @_softmax(float *values, int count) {
  float largest = values[0], total = 0;
  for (int i = 1; i < count; ++i) largest = values[i] > largest ? values[i] : largest;
  for (int i = 0; i < count; ++i) total += values[i] = expf(values[i] - largest);
  for (int i = 0; i < count; ++i) values[i] /= total;
}
)";

}  // namespace saltus::c
