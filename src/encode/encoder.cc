#include "encode/encoder.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "base/fail.h"
#include "encode/sample.h"
#include "table/dates.h"

namespace saltus {
namespace {

double scaled(const Feature& feature, Scaling scaling, double value) {
  if (scaling == Scaling::none) {
    constexpr double kLargest = std::numeric_limits<float>::max();
    return std::clamp(value, -kLargest, kLargest);
  }
  if (feature.gain == 0) return 0;
  const double z =
      std::clamp((value - feature.centre) * feature.gain, -kLargestInput, kLargestInput);
  return scaling == Scaling::robust ? z / std::sqrt(1 + z * z / 9) : z;
}

// Halves the range with no branch: which half it is cannot be predicted.
float rank_of(const Feature& feature, double value) {
  const std::vector<double>& knots = feature.knots;
  std::size_t below = 0;
  for (std::size_t span = knots.size() - 1; span > 1; span -= span / 2) {
    below += knots[below + span / 2] <= value ? span / 2 : 0;
  }
  const double share = std::clamp(
      (value / 2 - knots[below] / 2) / (knots[below + 1] / 2 - knots[below] / 2), 0.0, 1.0);
  return static_cast<float>(feature.ranks[below] +
                            share * (double{feature.ranks[below + 1]} - feature.ranks[below]));
}

bool is_far_out(const Feature& feature, double value) {
  const double range = feature.high - feature.low;
  return value < feature.low - range || value > feature.high + range;
}

}  // namespace

std::size_t Encoder::width() const {
  std::size_t total = 0;
  for (const Feature& feature : features)
    total += feature.width() + (feature.is_looked_up || !feature.knots.empty() ? 1 : 0);
  return total;
}

std::vector<std::vector<std::size_t>> Encoder::places() const {
  std::vector<std::vector<std::size_t>> result(features.size());
  std::size_t next = 0;
  for (std::size_t f = 0; f < features.size(); ++f) {
    while (result[f].size() < features[f].width()) result[f].push_back(next++);
  }
  for (std::size_t f = 0; f < features.size(); ++f) {
    if (!features[f].knots.empty()) result[f].push_back(next++);
  }
  for (std::size_t f = 0; f < features.size(); ++f) {
    if (features[f].is_looked_up) result[f].push_back(next++);
  }
  return result;
}

Names Encoder::input_names(const Schema& schema) const {
  Names names = std::vector<std::string>(width());
  const auto positions = places();
  for (std::size_t f = 0; f < features.size(); ++f) {
    const Feature& feature = features[f];
    Names endings;
    if (!feature.is_category()) endings.emplace_back();
    for (const double period : feature.periods) {
      for (const char* wave : {"cos", "sin"})
        endings.push_back(fmt::format(" ({} of {:.3g} days)", wave, period / 86400));
    }
    for (std::size_t c = 0; c < feature.categories.size() && !feature.is_looked_up; ++c)
      endings.push_back("=" + feature.categories[c]);
    if (endings.size() < feature.width()) endings.emplace_back(" (missing)");
    endings.emplace_back(feature.is_looked_up ? " (code)" : " (rank)");
    for (std::size_t i = 0; i < positions[f].size(); ++i)
      names[positions[f][i]] = schema.columns[feature.column].name + endings[i];
  }
  return names;
}

std::vector<float> Encoder::typical_row() const {
  std::vector<float> row(width());
  const auto positions = places();
  for (std::size_t f = 0; f < features.size(); ++f) {
    const Feature& feature = features[f];
    std::copy(feature.shares.begin(), feature.shares.end(), &row[positions[f][0]]);
    if (!feature.is_category())
      row[positions[f][0]] = static_cast<float>(scaled(feature, scaling, feature.fill));
    if (!feature.knots.empty()) row[positions[f].back()] = rank_of(feature, feature.fill);
    if (feature.is_looked_up) row[positions[f].back()] = static_cast<float>(feature.codes() - 1);
  }
  return row;
}

Embedding Encoder::embedding() const {
  Embedding result;
  for (const Feature& feature : features) {
    if (!feature.knots.empty()) ++result.ranks;
    if (feature.is_looked_up) result.tables.push_back(feature.codes());
  }
  return result;
}

BoundEncoder::BoundEncoder(const Encoder& encoder, Binding& binding)
    : encoder_(encoder), table_(binding.table()), width_(encoder.width()) {
  for (const Feature& feature : encoder.features) {
    Source& source = sources_.emplace_back(Source{&binding.column(feature.column), {}});
    if (feature.is_category())
      source.known = match_categories(source.column->categories, feature.categories);
  }
}

void BoundEncoder::encode_number(std::size_t f, std::size_t first, std::size_t count,
                                 float* out) const {
  const Feature& feature = encoder_.features[f];
  const Numbers& numbers = sources_[f].column->numbers;
  for (std::size_t row = first; row < first + count; ++row, out += width_) {
    const double cell = numbers[row];
    if (std::isinf(cell)) fail_on_infinity(table_, *sources_[f].column, row);
    const double value = std::isnan(cell) ? feature.fill : cell;
    float* next = out;
    *next++ = static_cast<float>(scaled(feature, encoder_.scaling, value));
    for (const double period : feature.periods) {
      const double turns = value / period;
      const double angle = 2 * std::numbers::pi * (turns - std::floor(turns));
      *next++ = static_cast<float>(std::cos(angle));
      *next++ = static_cast<float>(std::sin(angle));
    }
    if (feature.flags_missing) *next = std::isnan(cell) ? 1 : 0;
  }
}

void BoundEncoder::encode_rank(std::size_t f, std::size_t first, std::size_t count,
                               float* out) const {
  const Feature& feature = encoder_.features[f];
  const Numbers& numbers = sources_[f].column->numbers;
  for (std::size_t row = first; row < first + count; ++row, out += width_) {
    *out = rank_of(feature, std::isnan(numbers[row]) ? feature.fill : numbers[row]);
  }
}

void BoundEncoder::encode_code(std::size_t f, std::size_t first, std::size_t count,
                               float* out) const {
  const Source& source = sources_[f];
  const auto blank = std::ssize(encoder_.features[f].categories);
  for (std::size_t row = first; row < first + count; ++row, out += width_) {
    const std::int32_t code = source.column->codes[row];
    *out = static_cast<float>(code < 0                 ? blank
                              : source.known[code] < 0 ? blank + 1
                                                       : source.known[code]);
  }
}

void BoundEncoder::encode_category(std::size_t f, std::size_t first, std::size_t count,
                                   float* out) const {
  const Feature& feature = encoder_.features[f];
  const Source& source = sources_[f];
  const std::ptrdiff_t blank = feature.flags_missing ? std::ssize(feature.categories) : -1;
  for (std::size_t row = first; row < first + count; ++row, out += width_) {
    const std::int32_t code = source.column->codes[row];
    const std::ptrdiff_t hot = code < 0 ? blank : source.known[code];
    if (hot >= 0) {
      out[hot] = 1;
    } else {
      std::copy(feature.shares.begin(), feature.shares.end(), out);
    }
  }
}

void BoundEncoder::encode(std::size_t first, std::size_t count, float* out) const {
  std::fill_n(out, count * width_, 0.0F);
  for (std::size_t f = 0; f < sources_.size(); ++f) {
    const Feature& feature = encoder_.features[f];
    if (!feature.is_category()) encode_number(f, first, count, out);
    if (feature.is_category() && !feature.is_looked_up) encode_category(f, first, count, out);
    out += feature.width();
  }
  for (std::size_t f = 0; f < sources_.size(); ++f) {
    if (!encoder_.features[f].knots.empty()) encode_rank(f, first, count, out++);
  }
  for (std::size_t f = 0; f < sources_.size(); ++f) {
    if (encoder_.features[f].is_looked_up) encode_code(f, first, count, out++);
  }
}

void BoundEncoder::encode_all(float* out, Workers& workers) const {
  constexpr std::size_t kRows = 128;  // few enough to stay in cache from column to column
  workers.for_each((table_.rows + kRows - 1) / kRows, [&](std::size_t block, std::size_t /*part*/) {
    const std::size_t first = block * kRows;
    encode(first, std::min(kRows, table_.rows - first), out + first * width_);
  });
}

void BoundEncoder::count_surprises(std::size_t first, std::size_t count,
                                   Surprises& surprises) const {
  surprises.counts.resize(sources_.size());
  for (std::size_t f = 0; f < sources_.size(); ++f) {
    const Feature& feature = encoder_.features[f];
    const Column& column = *sources_[f].column;
    std::size_t found = 0;
    for (std::size_t row = first; row < first + count; ++row) {
      found += feature.is_category()
                   ? column.codes[row] >= 0 && sources_[f].known[column.codes[row]] < 0
                   : is_far_out(feature, column.numbers[row]);
    }
    surprises.counts[f] += found;
  }
}

void Surprises::add(const Surprises& other) {
  counts.resize(std::max(counts.size(), other.counts.size()));
  for (std::size_t f = 0; f < other.counts.size(); ++f) counts[f] += other.counts[f];
}

std::vector<std::string> Surprises::warnings(const Encoder& encoder, const Schema& schema) const {
  std::vector<std::string> texts;
  for (std::size_t f = 0; f < counts.size(); ++f) {
    if (counts[f] == 0) continue;
    const Feature& feature = encoder.features[f];
    const SchemaColumn& column = schema.columns[feature.column];
    const auto show = [&](double x) {
      return column.kind == Kind::date ? date_text(x) : fmt::format("{:.6g}", x);
    };
    texts.push_back(
        fmt::format("column {} has {} ", quote(column.name), counted(counts[f], "cell")) +
        (feature.is_category()
             ? "with a category unseen or rare in training, which all get one neutral value."
             : fmt::format("far outside the training range, {} to {}.", show(feature.low),
                           show(feature.high))));
  }
  return texts;
}

}  // namespace saltus
