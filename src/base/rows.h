// Selections of rows, by number.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "base/random.h"

namespace saltus {

using RowList = std::vector<std::uint32_t>;
using RowSpan = std::span<const std::uint32_t>;

inline RowList all_rows(std::size_t count) {
  RowList rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

/// At most `most` of the rows, drawn at random and in a random order.
inline RowList some_of(RowList rows, std::size_t most) {
  Random random(0);
  most = std::min(most, rows.size());
  for (std::size_t i = 0; i < most; ++i)
    std::swap(rows[i], rows[i + random.below(rows.size() - i)]);
  rows.resize(most);
  return rows;
}

/// So many positions below `of`, one at random from each of as many equal runs. A fixed step could
/// fall in with a cycle in the rows.
inline RowList spread_rows(std::size_t count, std::size_t of, Random random = Random(0)) {
  RowList rows(count);
  const auto start = [&](std::uint64_t run) { return run * of / count; };
  for (std::size_t i = 0; i < count; ++i)
    rows[i] = start(i) + random.below(start(i + 1) - start(i));
  return rows;
}

/// Evenly spaced rows, up to about `most` of them.
inline RowList thinned(RowSpan rows, std::size_t most) {
  RowList some;
  const std::size_t gap = 1 + rows.size() / (most + 1);
  for (std::size_t r = 0; r < rows.size(); r += gap) some.push_back(rows[r]);
  return some;
}

bool all_finite(const auto& values) {
  int bad = 0;  // with no early exit, the loop is vectorised
  for (const auto value : values) bad |= static_cast<int>(!std::isfinite(value));
  return bad == 0;
}

/// The chosen rows of a row-major matrix.
template <class T>
std::vector<T> take_rows(const std::vector<T>& matrix, std::size_t width, RowSpan rows) {
  std::vector<T> taken(rows.size() * width);
  for (std::size_t r = 0; r < rows.size(); ++r) {
    for (std::size_t c = 0; c < width; ++c) taken[r * width + c] = matrix[rows[r] * width + c];
  }
  return taken;
}

}  // namespace saltus
