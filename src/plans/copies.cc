#include "plans/copies.h"

#include <bit>

#include "base/fail.h"

namespace saltus {
namespace {

using Hashes = std::vector<std::uint64_t>;

// A row's hash is the sum of its cells', so that one column can be taken out again.
Hashes with_column(Hashes hashes, const Column& column, std::size_t position, RowSpan rows,
                   int sign = 1) {
  const std::uint64_t salt = Random(position).next();
  for (std::size_t r = 0; r < rows.size(); ++r) {
    const double cell =
        column.kind == Kind::category ? column.codes[rows[r]] : column.numbers[rows[r]];
    hashes[r] += sign * Random(salt ^ std::bit_cast<std::uint64_t>(cell)).next();
  }
  return hashes;
}

// For each hash, the position of the first that equals it.
RowList first_equals(const Hashes& hashes) {
  constexpr std::uint32_t kFree = UINT32_MAX;
  RowList slots(std::bit_ceil(2 * hashes.size()), kFree);
  RowList firsts(hashes.size());
  for (std::uint32_t r = 0; r < hashes.size(); ++r) {
    std::size_t at = hashes[r] & (slots.size() - 1);
    while (slots[at] != kFree && hashes[slots[at]] != hashes[r]) at = (at + 1) & (slots.size() - 1);
    firsts[r] = slots[at] = std::min(slots[at], r);
  }
  return firsts;
}

double count_repeats(const Hashes& hashes) {
  double repeats = 0;
  for (std::size_t r = 0; const std::uint32_t first : first_equals(hashes))
    repeats += first != r++ ? 1 : 0;
  return repeats;
}

// The chance that two rows drawn at random have the same hash.
double chance_of_match(const Hashes& hashes) {
  std::vector<double> counts(hashes.size());
  for (const std::uint32_t first : first_equals(hashes)) ++counts[first];
  return std::inner_product(counts.begin(), counts.end(), counts.begin(), 0.0) /
         std::pow(hashes.size(), 2);
}

}  // namespace

// Rows also repeat by chance, where the columns have few values. But then independent inputs would
// repeat about as often, or else many more rows differ from another in just one column.
RowList find_originals(const Table& table, const std::vector<std::size_t>& columns,
                       std::size_t inputs, RowSpan rows) {
  const auto count = static_cast<double>(rows.size());
  const double least = std::max(5.0, 0.005 * count);
  Hashes hashes(rows.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    hashes = with_column(std::move(hashes), table.columns[columns[i]], i, rows);
    if ((i == 1 || i == 7) && count_repeats(hashes) < least) return {};
  }
  const double repeats = count_repeats(hashes);
  if (repeats < least) return {};
  double expected = count * count / 2;
  double near_repeats = 0;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Column& column = table.columns[columns[i]];
    near_repeats += count_repeats(with_column(hashes, column, i, rows, -1)) - repeats;
    if (near_repeats > 2 * repeats) return {};
    if (i < inputs && 3 * expected > repeats)
      expected *= chance_of_match(with_column(Hashes(rows.size()), column, i, rows));
  }
  if (3 * expected > repeats) return {};
  RowList originals = all_rows(table.rows);
  for (std::size_t r = 0; const std::uint32_t first : first_equals(hashes))
    originals[rows[r++]] = rows[first];
  return originals;
}

std::string copies_warning(std::size_t copies) {
  return fmt::format(
      "{} are copies of others. The score counts only rows that have no copy among those trained "
      "on.",
      counted(copies, "row"));
}

}  // namespace saltus
