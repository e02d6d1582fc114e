// Several ridge regressions on one sparse matrix, solved together by conjugate gradients.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace saltus {

/// One number for each regression, so that a pass over the matrix serves them all.
struct alignas(32) Lanes : std::array<float, 8> {};

/// Entry (r, c) is row_scales[r] × column_scales[c] for each time that the row lists c.
struct TermMatrix {
  /// Row r of the matrix times `scaled`, which is already multiplied by the column scales.
  Lanes times(std::size_t r, const std::vector<Lanes>& scaled) const;

  std::vector<std::size_t> starts{0};  // of each row's columns, and then their end
  std::vector<std::uint32_t> columns;
  std::vector<float> row_scales, column_scales;
};

/// Each row stands for `counts` rows, whose targets add up to `sums`. Returns the weights, times
/// the column scales.
std::vector<Lanes> solve_ridge(const TermMatrix& matrix, const std::vector<Lanes>& counts,
                               const std::vector<Lanes>& sums);

}  // namespace saltus
