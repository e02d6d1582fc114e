// Finding columns and categories by name, and naming places in a table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "table/typing.h"

namespace saltus {

/// For each of `wanted`, its position in `names`. Exact matches come first; then a name takes its
/// one match in another letter case among those still free.
std::vector<std::optional<std::size_t>> match_names(const std::vector<std::string>& wanted,
                                                    const std::vector<std::string>& names);

constexpr std::int32_t kMissingCode = -1;
constexpr std::int32_t kUnknownCode = -2;

/// For each of `seen`, the position of the same text in `known`; or else kMissingCode, if `rules`
/// call it missing; or else the position of its one near match; or else kUnknownCode.
std::vector<std::int32_t> match_categories(const std::vector<std::string>& seen,
                                           const std::vector<std::string>& known,
                                           const CellRules& rules = {});

/// The same for cells as they were written.
std::vector<std::int32_t> match_spellings(std::vector<std::string> written,
                                          const std::vector<std::string>& known,
                                          const CellRules& rules);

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
