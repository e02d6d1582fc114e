#include "features/profile.h"

#include <algorithm>

#include "features/encoder.h"

namespace saltus {
namespace {

RowList sample_of(RowSpan rows, std::size_t most) {
  RowList sample = spread_rows(std::min(rows.size(), most), rows.size());
  for (std::uint32_t& place : sample) place = rows[place];
  return sample;
}

void count_numbers(const Numbers& numbers, RowSpan rows, std::span<const double> edges,
                   float* counts) {
  for (const std::uint32_t row : rows) {
    const double value = numbers[row];
    std::size_t bin = 0;
    for (const double edge : edges) bin += value > edge ? 1 : 0;
    ++counts[std::isnan(value) ? Profile::kMissing : bin];
  }
}

// The rows of each code, as in SchemaColumn.
std::vector<std::size_t> count_codes(const BoundColumn& cells, RowSpan rows) {
  std::vector<std::size_t> counts(cells.codes[0] + 2);
  for (const std::uint32_t row : rows) ++counts[cells.code(row)];
  return counts;
}

void bin_codes(const std::vector<std::size_t>& by_code, std::span<const double> edges,
               float* counts) {
  const std::size_t known = by_code.size() - 2;
  for (std::size_t code = 0; code < known; ++code)
    counts[std::ranges::find(edges, static_cast<double>(code)) - edges.begin()] +=
        static_cast<float>(by_code[code]);
  counts[Profile::kMissing] = static_cast<float>(by_code[known]);
  counts[Profile::kUnknown] = static_cast<float>(by_code[known + 1]);
}

// The rarest known categories are known only thanks to the rows counted here. In a fresh sample as
// many rows would be unknown, so they count as that (the Good-Turing estimate).
void count_rarest_as_unknown(std::vector<std::size_t>& by_code) {
  const auto known = std::span(by_code).first(by_code.size() - 2);
  if (known.empty() || by_code.back() == 0) return;
  const std::size_t least = std::ranges::min(known);
  for (std::size_t& count : known) {
    if (count == least && least <= 3) by_code.back() += std::exchange(count, 0);
  }
}

void fit_codes(const BoundColumn& cells, RowSpan rows, std::span<double> edges, float* counts) {
  std::vector<std::size_t> by_code = count_codes(cells, rows);
  count_rarest_as_unknown(by_code);
  RowList codes = all_rows(by_code.size() - 2);
  std::ranges::stable_sort(codes, std::greater(), [&](std::size_t code) { return by_code[code]; });
  for (std::size_t i = 0; i < edges.size(); ++i) edges[i] = i < codes.size() ? codes[i] : -1.0;
  bin_codes(by_code, edges, counts);
}

}  // namespace

// Half of them are quantiles of the distinct values, so that a column that is mostly one value
// still has bins for the others.
std::vector<double> edges_for(const Numbers& numbers, RowSpan rows) {
  std::vector<double> sorted;
  for (const std::uint32_t row : sample_of(rows, 400)) {
    if (std::isfinite(numbers[row])) sorted.push_back(numbers[row]);
  }
  std::ranges::sort(sorted);
  std::vector<double> distinct = sorted;
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  std::vector<double> edges(Profile::kEdges);
  for (std::size_t i = 0; i < edges.size() && distinct.size() > 1; ++i) {
    const std::vector<double>& values = i % 2 == 0 ? sorted : distinct;
    const auto next = std::upper_bound(distinct.begin(), distinct.end() - 1,
                                       values[(i + 1) * values.size() / (edges.size() + 1)]);
    edges[i] = std::lerp(next[-1], *next, 0.4);
  }
  std::ranges::sort(edges);
  return edges;
}

Profile profile_of(Binding& binding, RowSpan rows, Workers& workers) {
  const std::vector<std::size_t> inputs = binding.schema().inputs();
  const std::vector<BoundColumn> columns = bind_columns(binding);
  const RowList sample = sample_of(rows, 4000);
  Profile profile{std::vector<double>(inputs.size() * Profile::kEdges),
                  std::vector<float>(inputs.size() * Profile::kBins)};
  workers.for_each(inputs.size(), [&](std::size_t i, std::size_t /*part*/) {
    const BoundColumn& cells = columns[inputs[i]];
    const auto edges = std::span(profile.edges).subspan(i * Profile::kEdges, Profile::kEdges);
    float* counts = &profile.counts[i * Profile::kBins];
    if (cells.column->kind == Kind::category) return fit_codes(cells, rows, edges, counts);
    std::ranges::copy(edges_for(cells.column->numbers, sample), edges.begin());
    count_numbers(cells.column->numbers, sample, edges, counts);
  });
  return profile;
}

Profile profile_like(const Profile& training, Binding& binding, Workers& workers) {
  const std::vector<std::size_t> inputs = binding.schema().inputs();
  const std::vector<BoundColumn> columns = bind_columns(binding);
  const RowList sample = sample_of(all_rows(binding.table().rows), 20'000);
  Profile profile{training.edges, std::vector<float>(training.counts.size())};
  workers.for_each(inputs.size(), [&](std::size_t i, std::size_t /*part*/) {
    const BoundColumn& cells = columns[inputs[i]];
    float* counts = &profile.counts[i * Profile::kBins];
    if (cells.column->kind == Kind::category)
      return bin_codes(count_codes(cells, sample), training.edges_of(i), counts);
    count_numbers(cells.column->numbers, sample, training.edges_of(i), counts);
  });
  return profile;
}

}  // namespace saltus
