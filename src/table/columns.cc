#include "table/columns.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>
#include <utility>

#include "base/fail.h"
#include "base/limits.h"
#include "base/pages.h"
#include "table/cast.h"
#include "table/lookup.h"

namespace saltus {
namespace {

void check_column(const Column& column, std::size_t rows) {
  const std::size_t size =
      column.kind == Kind::category ? column.codes.size() : column.numbers.size();
  const auto is_uneven = [&](const auto& more) { return !more.empty() && more.size() != rows; };
  if (column.kind != Kind::ignored &&
      (size != rows || is_uneven(column.magnitudes) || is_uneven(column.codes))) {
    misuse("column {} has {}, but the table has {}.", quote(column.name), counted(size, "row"),
           rows);
  }
  const auto is_stray = [&](std::int32_t code) {
    return code < -1 || code >= std::ssize(column.categories);
  };
  if (std::any_of(column.codes.begin(), column.codes.end(), is_stray)) {
    misuse("column {} has a code that is none of its categories.", quote(column.name));
  }
}

template <class T>
Numbers gathered(const Numbers& numbers, RowSpan rows) {
  std::vector<T> values(rows.size());
  for (std::size_t r = 0; r < rows.size(); ++r) values[r] = static_cast<T>(numbers[rows[r]]);
  return Numbers::owning(std::move(values));
}

template <class T>
Numbers joined(const std::vector<Column>& pieces) {
  std::size_t rows = 0;
  for (const Column& piece : pieces) rows += piece.numbers.size();
  std::vector<T> values;
  reserve_large(values, rows);
  values.resize(rows);
  for (T* next = values.data(); const Column& piece : pieces) {
    const Numbers numbers = piece.numbers;
    for (std::size_t row = 0; row < numbers.size(); ++row) *next++ = static_cast<T>(numbers[row]);
  }
  return Numbers::owning(std::move(values));
}

}  // namespace

Column number_column(std::string name, std::vector<double> values) {
  return {.name = std::move(name), .numbers = std::move(values)};
}

template <class T>
Column integer_column(std::string name, std::span<const T> values,
                      std::span<const std::uint8_t> missing) {
  std::vector<double> numbers(values.begin(), values.end());
  for (std::size_t row = 0; row < std::min(missing.size(), values.size()); ++row) {
    if (missing[row] != 0) numbers[row] = NAN;
  }
  const bool is_long = std::ranges::any_of(numbers, [](double x) { return std::abs(x) >= 0x1p53; });
  Column column = number_column(std::move(name), std::move(numbers));
  for (std::size_t row = 0; is_long && row < values.size(); ++row) {
    const auto bits = static_cast<std::uint64_t>(values[row]);
    column.magnitudes.push_back(std::cmp_less(values[row], 0) ? 0 - bits : bits);
  }
  return column;
}

template Column integer_column(std::string, std::span<const std::int64_t>,
                               std::span<const std::uint8_t>);
template Column integer_column(std::string, std::span<const std::uint64_t>,
                               std::span<const std::uint8_t>);

Column category_column(std::string name, std::vector<std::string> texts,
                       std::vector<std::int32_t> codes) {
  const Column raw{std::move(name), Kind::category, {}, std::move(codes), std::move(texts)};
  check_column(raw, raw.codes.size());
  return cast(raw, Kind::category);
}

Column category_column(std::string name, const std::vector<std::string>& values) {
  const RowList rows = all_rows(values.size());
  return category_column(std::move(name), values, {rows.begin(), rows.end()});
}

void check_table(const Table& table) {
  if (table.columns.size() > limits::kColumns || table.rows > limits::kRows) {
    fail("{} is past the limit of {} and {}.", table.origin.name,
         counted(limits::kColumns, "column"), counted(limits::kRows, "row"));
  }
  std::unordered_set<std::string_view> names;
  for (const Column& column : table.columns) {
    if (!names.insert(column.name).second) misuse("two columns are named {}.", quote(column.name));
    if (!composed(column.name)) misuse("the name {} is not UTF-8.", quote(column.name));
    check_column(column, table.rows);
  }
}

Column take_rows(const Column& column, RowSpan rows) {
  Column part{
      column.name,   column.kind,    {}, {}, column.categories, column.spellings, column.format,
      column.reason, column.declared};
  std::tie(part.unit, part.variants, part.is_extra) =
      std::tie(column.unit, column.variants, column.is_extra);
  if (!column.codes.empty()) part.codes = take_rows(column.codes, 1, rows);
  if (column.kind == Kind::number || column.kind == Kind::date) {
    part.numbers = column.numbers.floats() != nullptr ? gathered<float>(column.numbers, rows)
                                                      : gathered<double>(column.numbers, rows);
    part.magnitudes = take_rows(column.magnitudes, column.magnitudes.empty() ? 0 : 1, rows);
  }
  return part;
}

Column units_of(const Column& numbers, std::string name) {
  Column units{std::move(name), Kind::category, {}, numbers.codes, numbers.categories};
  units.codes.resize(numbers.numbers.size(), kMissingCode);
  return units;
}

Column concatenated(std::vector<Column> pieces) {
  Column all{.name = pieces[0].name,
             .kind = pieces[0].kind,
             .format = pieces[0].format,
             .declared = pieces[0].declared};
  if (all.kind == Kind::category) {
    for (Column& piece : pieces) {
      const auto known = static_cast<std::int32_t>(all.categories.size());
      for (const std::int32_t code : piece.codes)
        all.codes.push_back(code < 0 ? code : known + code);
      std::ranges::move(piece.categories, std::back_inserter(all.categories));
    }
    Column merged = cast(all, Kind::category);
    merged.declared = all.declared;
    return merged;
  }
  if (pieces.size() == 1) return std::move(pieces[0]);
  const auto has_doubles = [](const Column& piece) { return piece.numbers.doubles() != nullptr; };
  all.numbers =
      std::ranges::any_of(pieces, has_doubles) ? joined<double>(pieces) : joined<float>(pieces);
  if (std::ranges::all_of(pieces, [](const Column& piece) { return piece.magnitudes.empty(); }))
    return all;
  for (const Column& piece : pieces) {
    append(all.magnitudes, piece.magnitudes);
    // Only the magnitudes of long integers are ever read, and a piece with none has no list.
    all.magnitudes.resize(all.magnitudes.size() + piece.numbers.size() - piece.magnitudes.size());
  }
  return all;
}

Table without_unused_categories(Table table) {
  for (Column& column : table.columns) {
    std::vector<std::int32_t> places(column.categories.size(), kMissingCode);
    std::vector<std::string> used;
    for (std::int32_t& code : column.codes) {
      if (code < 0) continue;
      if (places[code] < 0) {
        places[code] = static_cast<std::int32_t>(used.size());
        used.push_back(std::move(column.categories[code]));
      }
      code = places[code];
    }
    column.categories = std::move(used);
  }
  return table;
}

Table take_rows(const Table& table, RowSpan rows) {
  Table part{{}, rows.size(), table.origin, table.warnings};
  for (const Column& column : table.columns) part.columns.push_back(take_rows(column, rows));
  part.origin.lines.clear();
  for (std::size_t r = 0; r < rows.size() && !table.origin.lines.empty(); ++r) {
    part.origin.lines.emplace_hint(part.origin.lines.end(), r, line_of(table, rows[r]));
  }
  return part;
}

}  // namespace saltus
