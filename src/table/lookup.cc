#include "table/lookup.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "base/fail.h"
#include "table/cells.h"

namespace saltus {
namespace {

using Matches = std::vector<std::optional<std::size_t>>;

// Pairs each unmatched name with the free one that has its key, if that is the only one.
template <class Key>
void match_by(const Key& key, const std::vector<std::string>& wanted,
              const std::vector<std::string>& names, Matches& matches) {
  if (std::find(matches.begin(), matches.end(), std::nullopt) == matches.end()) return;
  std::vector<bool> taken(names.size());
  for (const auto& match : matches) {
    if (match) taken[*match] = true;
  }
  std::unordered_map<std::string, std::vector<std::size_t>> free;
  std::unordered_map<std::string, std::vector<std::size_t>> seekers;
  for (std::size_t n = 0; n < names.size(); ++n) {
    if (!taken[n]) free[key(names[n])].push_back(n);
  }
  for (std::size_t w = 0; w < wanted.size(); ++w) {
    if (!matches[w]) seekers[key(wanted[w])].push_back(w);
  }
  for (const auto& [text, positions] : seekers) {
    if (positions.size() == 1 && free[text].size() == 1) matches[positions[0]] = free[text][0];
  }
}

std::optional<std::size_t> position_in(const std::string& item, std::size_t count) {
  std::size_t position = 0;
  const auto result = std::from_chars(item.data(), item.data() + item.size(), position);
  if (result.ptr != item.data() + item.size() || position < 1 || position > count) return {};
  return position - 1;
}

}  // namespace

Matches match_names(const std::vector<std::string>& wanted, const std::vector<std::string>& names) {
  Matches matches(wanted.size());
  const auto tidy = [](const std::string& name) { return composed(trimmed(name)).value_or(name); };
  match_by([](const std::string& name) { return name; }, wanted, names, matches);
  match_by(tidy, wanted, names, matches);
  match_by([&](const std::string& name) { return fold_case(tidy(name)); }, wanted, names, matches);
  return matches;
}

std::vector<std::int32_t> match_categories(const std::vector<std::string>& seen,
                                           const std::vector<std::string>& known,
                                           const CellRules& rules) {
  std::unordered_map<std::string_view, std::int32_t> exact(known.size());
  for (std::int32_t k = 0; k < std::ssize(known); ++k) exact.emplace(known[k], k);
  std::unordered_map<std::string, std::int32_t> near;  // made when first needed
  const auto match = [&](const std::string& text) {
    if (const auto same = exact.find(text); same != exact.end()) return same->second;
    if (rules.is_missing(text)) return kMissingCode;
    for (std::size_t k = near.empty() ? 0 : known.size(); k < known.size(); ++k) {
      const auto [entry, is_first] = near.emplace(near_key(known[k]), k);
      if (!is_first) entry->second = kUnknownCode;
    }
    const auto close = near.find(near_key(text));
    return close == near.end() ? kUnknownCode : close->second;
  };
  std::vector<std::int32_t> matches(seen.size());
  std::ranges::transform(seen, matches.begin(), match);
  return matches;
}

std::vector<std::int32_t> match_spellings(std::vector<std::string> written,
                                          const std::vector<std::string>& known,
                                          const CellRules& rules) {
  for (std::string& text : written) text = rules.clean(text, 1);
  return match_categories(written, known, rules);
}

std::vector<std::size_t> select_columns(const std::vector<std::string>& items,
                                        const std::vector<std::string>& names,
                                        const std::string& name) {
  std::vector<std::size_t> columns;
  for (const std::string& item : items) {
    const auto parts = match_names({item}, names)[0] ? std::vector{item} : split(item, ',');
    for (const std::string& part : parts) {
      auto column = match_names({part}, names)[0];
      if (!column) column = position_in(part, names.size());
      if (!column) {
        misuse("{} names {}, which is not a column. The columns are {}.", option(name), quote(part),
               quote_some(names, 40));
      }
      if (std::count(columns.begin(), columns.end(), *column) == 0) columns.push_back(*column);
    }
  }
  return columns;
}

std::string default_name(std::size_t index) { return fmt::format("column_{}", index + 1); }

std::size_t line_of(const Table& table, std::size_t row) {
  const auto run = std::prev(table.origin.lines.upper_bound(row));
  return run->second + (row - run->first);
}

std::string place_of(const Table& table, std::size_t row) {
  if (!table.origin.lines.contains(0)) return fmt::format("row {}", row + 1);
  return fmt::format("{}:{}", table.origin.name, line_of(table, row));
}

}  // namespace saltus
