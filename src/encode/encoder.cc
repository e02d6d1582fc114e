#include "encode/encoder.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/fail.h"
#include "encode/sample.h"
#include "table/dates.h"
#include "table/lookup.h"

namespace saltus {
namespace {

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
    if (!feature.is_category()) row[positions[f][0]] = Scale(feature, scaling)(feature.fill);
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
  const auto places = encoder.places();
  for (const Feature& feature : encoder.features) {
    const std::vector<std::size_t>& own = places[sources_.size()];
    Source& source = sources_.emplace_back(
        Source{&feature, &binding.column(feature.column), own.front(), own.back()});
    if (feature.is_category())
      source.known = match_categories(source.column->categories, feature.categories);
  }
  for (std::size_t f = 0; f < sources_.size();) {
    const auto is_plain = [&] {
      return f < sources_.size() && !sources_[f].feature->is_category() &&
             sources_[f].feature->width() == 1;
    };
    const auto scale = [&] { return Scale(*sources_[f].feature, encoder.scaling); };
    const std::size_t first = f;
    std::optional<NumberRun> run;
    if (is_plain()) run.emplace(sources_[f].column->numbers, scale());
    for (++f; run && is_plain() && run->extend(sources_[f].column->numbers, scale());) ++f;
    if (run && run->fills_a_vector()) runs_.emplace_back(first, std::move(*run));
  }
}

std::size_t BoundEncoder::encode_numbers(const Source& source, std::size_t first, std::size_t count,
                                         float* out) const {
  const Feature& feature = *source.feature;
  const Scale scale(feature, encoder_.scaling);
  std::size_t far_out = 0;
  for (std::size_t row = first; row < first + count; ++row, out += width_) {
    const double cell = source.column->numbers[row];
    if (std::isinf(cell)) fail_on_infinity(table_, *source.column, row);
    far_out += cell < scale.low || cell > scale.high ? 1 : 0;
    const double value = std::isnan(cell) ? feature.fill : cell;
    float* next = out;
    *next++ = scale(value);
    for (const double period : feature.periods) {
      const double turns = value / period;
      const double angle = 2 * std::numbers::pi * (turns - std::floor(turns));
      *next++ = static_cast<float>(std::cos(angle));
      *next++ = static_cast<float>(std::sin(angle));
    }
    if (feature.flags_missing) *next = std::isnan(cell) ? 1 : 0;
  }
  return far_out;
}

void BoundEncoder::encode_ranks(const Source& source, std::size_t first, std::size_t count,
                                float* out) const {
  const Numbers& numbers = source.column->numbers;
  for (std::size_t row = first; row < first + count; ++row, out += width_)
    *out = rank_of(*source.feature, std::isnan(numbers[row]) ? source.feature->fill : numbers[row]);
}

std::size_t BoundEncoder::encode_categories(const Source& source, std::size_t first,
                                            std::size_t count, float* out) const {
  const Feature& feature = *source.feature;
  const auto blank = std::ssize(feature.categories);
  std::size_t unknown = 0;
  for (std::size_t row = first; row < first + count; ++row, out += width_) {
    const std::int32_t code = source.column->codes[row];
    const std::ptrdiff_t hot = code < 0                 ? blank
                               : source.known[code] < 0 ? blank + 1
                                                        : source.known[code];
    unknown += hot > blank ? 1 : 0;
    if (feature.is_looked_up) {
      *out = static_cast<float>(hot);
    } else if (std::cmp_less(hot, feature.shares.size())) {
      std::fill_n(out, feature.shares.size(), 0.0F);
      out[hot] = 1;
    } else {
      std::copy(feature.shares.begin(), feature.shares.end(), out);
    }
  }
  return unknown;
}

void BoundEncoder::encode(std::size_t first, std::size_t count, float* out,
                          Surprises* surprises) const {
  auto run = runs_.begin();
  for (std::size_t f = 0, scaled = 0; f < sources_.size(); ++f) {
    const Source& source = sources_[f];
    float* own = out + source.start;
    if (!source.feature->knots.empty()) encode_ranks(source, first, count, out + source.last);
    if (run != runs_.end() && run->first == f) {
      if (run->second.encode(first, count, own, width_)) scaled = f + run->second.size();
      ++run;
    }
    if (f < scaled) continue;
    const std::size_t found = source.feature->is_category()
                                  ? encode_categories(source, first, count, own)
                                  : encode_numbers(source, first, count, own);
    if (found > 0 && surprises != nullptr) surprises->counts[f] += found;
  }
}

void BoundEncoder::encode_all(float* out, Workers& workers) const {
  constexpr std::size_t kRows = 128;  // few enough to stay in cache from column to column
  workers.for_each((table_.rows + kRows - 1) / kRows, [&](std::size_t block, std::size_t /*part*/) {
    const std::size_t first = block * kRows;
    encode(first, std::min(kRows, table_.rows - first), out + first * width_);
  });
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
