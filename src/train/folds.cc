#include "train/folds.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"

namespace saltus {
namespace {

// In a stratified split, a copy goes wherever its original does.
std::uint32_t leader_of(const Splitting& splitting, std::uint32_t row) {
  return splitting.originals.empty() || splitting.split != Split::stratified
             ? row
             : splitting.originals[row];
}

// In the other splits it is not validated, unless that would leave no row to validate.
Fold without_copies(const Splitting& splitting, Fold fold) {
  if (splitting.originals.empty()) return fold;
  std::vector<bool> trains(splitting.originals.size());
  for (const std::uint32_t row : fold.training) trains[splitting.originals[row]] = true;
  const auto is_copy = [&](std::uint32_t row) { return trains[splitting.originals[row]]; };
  if (!std::ranges::all_of(fold.validation, is_copy)) std::erase_if(fold.validation, is_copy);
  return fold;
}

// The rows of each key. Both they and the keys are shuffled.
std::vector<RowList> shuffled_sets(const Splitting& splitting) {
  std::vector<RowList> sets(1 + *std::max_element(splitting.keys.begin(), splitting.keys.end()));
  for (const std::uint32_t row : splitting.rows) {
    if (leader_of(splitting, row) == row) sets[splitting.keys[row]].push_back(row);
  }
  std::erase(sets, RowList());
  std::sort(sets.begin(), sets.end());  // by first row, so that the keys' own numbers do not matter
  Random random = splitting.random;
  for (RowList& set : sets) random.shuffle(set);
  random.shuffle(sets);
  return sets;
}

Fold fold_of(const Splitting& splitting, const std::vector<int>& homes, int fold) {
  Fold result;
  for (const std::uint32_t row : splitting.rows)
    (homes[leader_of(splitting, row)] == fold ? result.validation : result.training).push_back(row);
  return without_copies(splitting, std::move(result));
}

Fold ordered_fold(const Splitting& splitting, std::size_t begin, std::size_t end) {
  const RowSpan rows = splitting.rows;
  const RowSpan before = rows.first(begin);
  const RowSpan after = rows.subspan(begin, end - begin);
  return without_copies(splitting, {{before.begin(), before.end()}, {after.begin(), after.end()}});
}

// At least one, and never all.
std::size_t part_of(std::size_t rows, double share) {
  if (rows < 2) return 0;
  return std::clamp<std::size_t>(std::llround(share * static_cast<double>(rows)), 1, rows - 1);
}

}  // namespace

Fold hold_out(const Splitting& splitting, double share) {
  const std::size_t rows = splitting.rows.size();
  if (splitting.split == Split::ordered)
    return ordered_fold(splitting, rows - part_of(rows, share), rows);
  std::vector<int> homes(splitting.keys.size(), -1);
  std::vector<RowList> sets = shuffled_sets(splitting);
  if (splitting.split == Split::grouped) {  // the largest group always trains
    sets.erase(std::max_element(sets.begin(), sets.end(),
                                [](auto& a, auto& b) { return a.size() < b.size(); }));
  }
  std::size_t held = 0;
  for (const RowList& set : sets) {
    const std::size_t whole_group = held < part_of(rows, share) ? set.size() : 0;
    const std::size_t count =
        splitting.split == Split::grouped ? whole_group : part_of(set.size(), share);
    for (std::size_t i = 0; i < count; ++i) homes[set[i]] = 0;
    held += count;
  }
  return fold_of(splitting, homes, 0);
}

bool can_fold(const Splitting& splitting, std::size_t count) {
  if (splitting.split == Split::grouped) return shuffled_sets(splitting).size() >= count;
  const auto leads = [&](std::uint32_t row) { return leader_of(splitting, row) == row; };
  return std::cmp_greater(std::ranges::count_if(splitting.rows, leads), count);
}

std::vector<Fold> make_folds(const Splitting& splitting, std::size_t count) {
  const std::size_t rows = splitting.rows.size();
  std::vector<RowList> sets = shuffled_sets(splitting);
  const bool is_grouped = splitting.split == Split::grouped;
  if (!can_fold(splitting, count)) {
    fail("{} are too few for {} folds. Use fewer folds.",
         is_grouped ? counted(sets.size(), "group") : counted(rows, "row"), count);
  }
  std::vector<int> homes(splitting.keys.size(), -1);
  std::vector<std::size_t> sizes(count);
  std::stable_sort(sets.begin(), sets.end(), [](auto& a, auto& b) { return a.size() > b.size(); });
  std::size_t dealt = 0;
  for (const RowList& set : sets) {
    const std::size_t smallest = std::min_element(sizes.begin(), sizes.end()) - sizes.begin();
    if (!is_grouped && set.size() == 1 && rows > 2 * sets.size() + count)
      continue;  // a class of one row always trains
    for (const std::uint32_t row : set) {
      const std::size_t home = is_grouped ? smallest : dealt++ % count;
      homes[row] = static_cast<int>(home);
      ++sizes[home];
    }
  }
  std::vector<Fold> folds;
  for (std::size_t f = 0; f < count; ++f) {
    folds.push_back(
        splitting.split == Split::ordered
            ? ordered_fold(splitting, rows * (f + 1) / (count + 1), rows * (f + 2) / (count + 1))
            : fold_of(splitting, homes, static_cast<int>(f)));
    folds.back().member = f;
  }
  return folds;
}

}  // namespace saltus
