// Selections of rows, by number.
#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace saltus {

using RowList = std::vector<std::uint32_t>;
using RowSpan = std::span<const std::uint32_t>;

inline RowList all_rows(std::size_t count) {
  RowList rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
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
