#include "table/binding.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/fail.h"
#include "base/limits.h"
#include "table/cells.h"
#include "table/lookup.h"

namespace saltus {
namespace {

void check_column(const Column& column, std::size_t rows) {
  const std::size_t size =
      column.kind == Kind::category ? column.codes.size() : column.numbers.size();
  if (column.kind != Kind::ignored && size != rows) {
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

}  // namespace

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

Binding::Binding(const Schema& schema, const Table& table)
    : schema_(schema),
      table_(table),
      places_(locate(schema, names_in(table.columns), table.origin.has_header, table.origin.name)) {
  check_table(table);
}

const Column& Binding::column(std::size_t index) {
  const SchemaColumn& wanted = schema_.columns[index];
  if (!places_[index] || table_.columns[*places_[index]].kind == Kind::ignored) {
    fail("{} has no column {}, which the model needs. Its columns are {}.", table_.origin.name,
         quote(wanted.name), quote_some(names_in(table_.columns), 20));
  }
  const Column& found = table_.columns[*places_[index]];
  const Names& applied = table_.origin.missing;
  const auto is_applied = [&](const std::string& text) {
    return std::count(applied.begin(), applied.end(), text) > 0;
  };
  const bool has_stand_ins =
      found.kind != Kind::date &&
      !std::all_of(schema_.missing.begin(), schema_.missing.end(), is_applied);
  if (found.kind == wanted.kind && !has_stand_ins) return found;
  const ColumnRules rules{
      .name = found.name, .kind = wanted.kind, .from_model = true, .usual_format = wanted.format};
  return converted_.emplace_back(reread(found, rules, schema_.missing));
}

std::vector<std::int32_t> match_categories(const std::vector<std::string>& seen,
                                           const std::vector<std::string>& known) {
  std::unordered_map<std::string_view, std::int32_t> exact(known.size());
  for (std::int32_t k = 0; k < std::ssize(known); ++k) exact.emplace(known[k], k);
  std::unordered_map<std::string, std::int32_t> near;  // -1 where two share a key
  std::vector<std::int32_t> matches;
  for (const std::string& text : seen) {
    if (const auto same = exact.find(text); same != exact.end()) {
      matches.push_back(same->second);
      continue;
    }
    for (std::int32_t k = near.empty() ? 0 : static_cast<std::int32_t>(known.size());
         k < std::ssize(known); ++k) {
      const auto [entry, is_first] = near.emplace(near_key(known[k]), k);
      if (!is_first) entry->second = -1;
    }
    const auto close = near.find(near_key(text));
    matches.push_back(close == near.end() ? -1 : close->second);
  }
  return matches;
}

Table take_rows(const Table& table, RowSpan rows) {
  Table part = table;
  part.rows = rows.size();
  for (Column& column : part.columns) {
    if (column.kind == Kind::ignored) continue;
    if (column.kind == Kind::category) {
      column.codes = take_rows(column.codes, 1, rows);
      continue;
    }
    std::vector<double> numbers(rows.size());
    for (std::size_t r = 0; r < rows.size(); ++r) numbers[r] = column.numbers[rows[r]];
    column.numbers = std::move(numbers);
  }
  part.origin.lines.clear();
  for (std::size_t r = 0; r < rows.size() && !table.origin.lines.empty(); ++r) {
    part.origin.lines.emplace_hint(part.origin.lines.end(), r, line_of(table, rows[r]));
  }
  return part;
}

}  // namespace saltus
