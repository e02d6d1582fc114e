// How a table's inputs are distributed. A model keeps its training rows' profile, to tell drift by.
#pragma once

#include "base/rows.h"
#include "base/workers.h"
#include "table/binding.h"

namespace saltus {

/// Each of the schema's inputs has kBins bins. The first are those between its edges or, for a
/// category, one for each of its commonest values and then one for the other known ones.
struct Profile {
  static constexpr std::size_t kEdges = 9;
  static constexpr std::size_t kUnknown = kEdges + 1, kMissing = kEdges + 2, kBins = kEdges + 3;

  std::span<const double> edges_of(std::size_t input) const {
    return std::span(edges).subspan(input * kEdges, kEdges);
  }
  std::span<const float> counts_of(std::size_t input) const {
    return std::span(counts).subspan(input * kBins, kBins);
  }

  std::vector<double> edges{};  // [inputs, kEdges]: numbers in rising order, or codes and then -1
  std::vector<float> counts{};  // [inputs, kBins]
};

/// Of a sample of the rows that the schema's categories were taken from.
Profile profile_of(Binding& binding, RowSpan rows, Workers& workers);
/// Of a sample of any table's rows, in the bins of `training`.
Profile profile_like(const Profile& training, Binding& binding, Workers& workers);
/// Edges for a column's numbers, of which none is one row's own number.
std::vector<double> edges_for(const Numbers& numbers, RowSpan rows);

}  // namespace saltus
