#include "source/line.h"

#include <algorithm>

#include "base/text.h"
#include "table/cells.h"
#include "table/dates.h"

namespace saltus {

Line::Line(const Record& record) : number(record.line), starts_quoted(record.starts_quoted) {
  for (const std::string_view field : record.fields) cells.emplace_back(trimmed(field));
}

std::size_t Line::filled() const {
  return cells.size() - std::count(cells.begin(), cells.end(), "");
}

std::size_t Line::used() const {
  return cells.rend() - std::find_if(cells.rbegin(), cells.rend(),
                                     [](const std::string& cell) { return !cell.empty(); });
}

bool is_value(const std::string& cell) { return parse_any_number(cell) || is_any_date(cell); }

}  // namespace saltus
