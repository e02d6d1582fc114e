#include "table/columns.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/fail.h"
#include "base/limits.h"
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

Column take_rows(Column column, RowSpan rows) {
  if (column.kind == Kind::category) {
    column.codes = take_rows(column.codes, 1, rows);
  } else if (column.kind != Kind::ignored) {
    std::vector<double> numbers(rows.size());
    for (std::size_t r = 0; r < rows.size(); ++r) numbers[r] = column.numbers[rows[r]];
    column.numbers = std::move(numbers);
  }
  return column;
}

Table take_rows(const Table& table, RowSpan rows) {
  Table part = table;
  part.rows = rows.size();
  for (Column& column : part.columns) column = take_rows(std::move(column), rows);
  part.origin.lines.clear();
  for (std::size_t r = 0; r < rows.size() && !table.origin.lines.empty(); ++r) {
    part.origin.lines.emplace_hint(part.origin.lines.end(), r, line_of(table, rows[r]));
  }
  return part;
}

}  // namespace saltus
