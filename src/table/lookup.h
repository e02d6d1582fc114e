// Finding columns and categories by name, and naming places in a table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "saltus/table.h"

namespace saltus {

/// For each of `wanted`, its position in `names`. Exact matches come first; then a name takes its
/// one match in another letter case among those still free.
std::vector<std::optional<std::size_t>> match_names(const std::vector<std::string>& wanted,
                                                    const std::vector<std::string>& names);

/// For each of `seen`, its position in `known`: the same text, or else its one near match, or -1.
std::vector<std::int32_t> match_categories(const std::vector<std::string>& seen,
                                           const std::vector<std::string>& known);

/// The columns that the value of an option means. Each item is a name, a position from 1, or
/// several of those joined by commas. Throws a UsageError for one that is not there.
std::vector<std::size_t> select_columns(const std::vector<std::string>& items,
                                        const std::vector<std::string>& names,
                                        const std::string& option);

template <class Named>
std::vector<std::string> names_in(const std::vector<Named>& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Named& item : items) names.push_back(item.name);
  return names;
}

/// The name given to the column at `index` when the file has none for it.
std::string default_name(std::size_t index);
/// For a table that was read from a file.
std::size_t line_of(const Table& table, std::size_t row);
/// "homes.csv:12", or "row 11" for a table that was not read from a file.
std::string place_of(const Table& table, std::size_t row);

}  // namespace saltus
