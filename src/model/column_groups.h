// Measuring each column's effect takes a pass through the model, whose cost also grows with the
// columns. So in a wide table only the columns that matter are measured alone.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/workers.h"

namespace saltus {

struct ColumnGroup {
  std::size_t first, end;
  double effect;

  double effect_of_each() const { return effect / static_cast<double>(end - first); }
};

constexpr std::size_t kMostGroups = 128;

/// Divides the columns into at most kMostGroups groups, each with its `effect_of(first, end,
/// thread)`. Of more columns than that, the group with the largest effect is halved again and
/// again.
template <class Effect>
std::vector<ColumnGroup> group_columns(std::size_t columns, Workers& workers,
                                       const Effect& effect_of) {
  std::vector<ColumnGroup> groups;
  const auto add = [&](std::size_t first, std::size_t end, std::size_t count) {
    const std::size_t before = groups.size();
    groups.resize(before + count);
    workers.for_each(count, [&](std::size_t g, std::size_t thread) {
      const auto edge = [&](std::size_t i) { return first + (end - first) * i / count; };
      groups[before + g] = {edge(g), edge(g + 1), effect_of(edge(g), edge(g + 1), thread)};
    });
  };
  add(0, columns, columns <= kMostGroups ? columns : kMostGroups / 4);
  while (groups.size() < std::min(columns, kMostGroups)) {
    const auto size = [](const ColumnGroup& g) {
      return g.end - g.first > 1 ? std::abs(g.effect) : -1;
    };
    const auto largest = std::ranges::max_element(groups, {}, size);
    const auto [first, end, effect] = *largest;
    groups.erase(largest);
    add(first, end, 2);
  }
  return groups;
}

}  // namespace saltus
