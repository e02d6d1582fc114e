#include "source/rows.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/fail.h"
#include "base/limits.h"

namespace saltus {
namespace {

bool lists(const std::vector<int>& lines, std::size_t line) {
  return std::find(lines.begin(), lines.end(), line) != lines.end();
}

void skip_lines(TextSource& source, std::string& text, int count) {
  if (count < 0) misuse("{} must not be negative.", option("skip_lines"));
  for (bool more = true; count > 0 && (more || !text.empty());) {
    const std::size_t end = text.find_first_of("\r\n");
    if (end == std::string::npos || (more && end + 1 == text.size())) {
      text.erase(0, end);
      more = more && source.read(text);
      continue;
    }
    text.erase(0, end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1));
    --count;
  }
}

// Reads into `text` until it holds enough lines to show the layout, and returns the whole ones.
std::string read_sample(TextSource& source, std::string& text) {
  const auto is_break = [](char c) { return c == '\n' || c == '\r'; };
  std::size_t breaks = 0;
  for (std::size_t seen = 0;
       breaks < 400 && text.size() < (breaks < 8 ? 2 * limits::kRowBytes : 1 << 22);) {
    if (!source.read(text)) return text;
    breaks += std::count_if(text.begin() + static_cast<long>(seen), text.end(), is_break);
    seen = text.size();
    if (breaks == 0 && text.size() > limits::kRowBytes) {
      fail("{}:1: the row is past the limit of {}.", source.name(),
           counted(limits::kRowBytes, "byte"));
    }
  }
  return text.substr(0, text.find_last_of("\r\n"));
}

bool names_a_total(std::string_view cell) {
  if (cell.size() > 16 || std::string_view("TtSsGg").find(cell[0]) == std::string_view::npos)
    return false;
  constexpr std::array<std::string_view, 7> kWords = {"total", "totals", "grand total", "subtotal",
                                                      "sum",   "summe",  "gesamt"};
  const auto same_letter = [](char a, char b) { return (a | ' ') == b; };
  cell = trimmed(cell.substr(0, cell.find(':')));
  return std::any_of(kWords.begin(), kWords.end(), [&](std::string_view word) {
    return std::equal(cell.begin(), cell.end(), word.begin(), word.end(), same_letter);
  });
}

}  // namespace

void fail_on_totals(const std::string& file, std::size_t line) {
  fail(
      "{0}:{1}: this looks like a row of totals. Pass {2} {1} to leave it out, or {3} {1} if it is "
      "data.",
      file, line, option("drop_lines"), option("keep_lines"));
}

RowStream::RowStream(const std::filesystem::path& path, ReadOptions options,
                     bool keeps_blank_records)
    : options_(std::move(options)),
      keeps_blank_records_(keeps_blank_records),
      source_(path, options_.encoding, options_.name) {
  std::string text;
  skip_lines(source_, text, options_.skip_lines.value_or(0));
  const std::size_t first_line = 1 + static_cast<std::size_t>(options_.skip_lines.value_or(0));
  layout_ = find_layout(name(), read_sample(source_, text), first_line, options_);
  if (layout_.header.empty() && layout_.titles.empty()) layout_.first_data_line = first_line;
  std::error_code no_size;
  const std::size_t bytes = std::filesystem::file_size(path, no_size);
  const std::size_t lines = std::count(text.begin(), text.end(), '\n');
  if (!no_size) expected_rows_ = bytes / std::max(text.size() / (lines + 1), layout_.width + 1);
  splitter_.emplace(name(), std::move(text), first_line, layout_.separator, &source_);
  if (layout_.width > limits::kColumns) {
    fail("{} is past the limit of {}.", name(), counted(limits::kColumns, "column"));
  }
  if (layout_.width > 0) return;
  while (splitter_->next(record_) && Line(record_).filled() == 0) {
  }
  fail("{} is empty: it has no header and no rows.", name());
}

// Nearly every row passes this, and needs no closer look.
bool RowStream::is_plain_row(const Record& record) const {
  const auto& fields = record.fields;
  const auto is_filled = [](std::string_view field) { return !trimmed(field).empty(); };
  const auto last = fields.begin() + static_cast<long>(std::min(fields.size(), layout_.width));
  if (fields.size() < layout_.width || std::any_of(last, fields.end(), is_filled)) return false;
  if (!layout_.header.empty() && trimmed(last[-1]) == layout_.header.back()) return false;
  const long least = layout_.titles.empty() ? 0 : 2;
  return fields.size() > static_cast<std::size_t>(least) && held_.empty() && blanks_.empty() &&
         std::any_of(fields.begin() + least, fields.end(), is_filled);
}

bool RowStream::may_be_title(const Line& line) const {
  const auto& titles = layout_.titles;
  const bool is_known = std::any_of(titles.begin(), titles.end(),
                                    [&](const Line& title) { return title.cells == line.cells; });
  if (is_known || line.is_comment()) return true;
  const bool fits = line.cells.size() >= layout_.width;
  if (is_value(line.cells[0]) || (fits && titles.empty())) return false;
  return line.used() == 1 || (line.used() == 2 && layout_.width > 3) ||
         (!fits && !titles.empty() && line.used() <= 3);
}

void RowStream::sort_out(const Line& line) {
  const bool is_blank = line.filled() == 0;
  if (is_blank && layout_.width == 1 && !line.starts_quoted) {
    if (keeps_blank_records_) blanks_.push_back(line);
    return;
  }
  if (is_blank && layout_.width > 1 && (!keeps_blank_records_ || line.cells.size() < layout_.width))
    return;
  append(held_, std::exchange(blanks_, {}));
  if (line.is_comment() && line.cells.size() < layout_.width) return;
  const auto& header = layout_.header;
  if (!header.empty() && line.used() <= header.size() && line.cells.size() >= header.size() &&
      std::equal(header.begin(), header.end(), line.cells.begin())) {
    return held_.clear();
  }
  held_.push_back(line);
  constexpr std::size_t kLongestTitle = 100;
  if (header.empty() || (is_blank && held_.size() == 1) || (!is_blank && !may_be_title(line)) ||
      held_.size() > kLongestTitle)
    std::swap(held_, ready_);
}

const Record* RowStream::release() {
  const auto owner = std::make_shared<const Line>(std::move(ready_.front()));
  const Line& line = *owner;
  ready_.pop_front();
  if (line.cells.size() < layout_.width || line.used() > layout_.width) {
    fail("{0}:{1}: the row has {2}, but the table has {3}. {4}, or pass {5} {1}.", name(),
         line.number, counted(line.cells.size(), "field"), counted(layout_.width, "column"),
         line.used() > layout_.width ? "Put quotes round a cell that holds the separator"
                                     : "Complete the row",
         option("drop_lines"));
  }
  record_.fields.assign(line.cells.begin(), line.cells.end());
  record_.line = line.number;
  record_.storage = owner;
  return &record_;
}

const Record* RowStream::next_unchecked() {
  while (ready_.empty()) {
    if (!splitter_->next(record_)) {
      if (held_.empty()) return nullptr;
      std::swap(held_, ready_);
    } else if (record_.line >= layout_.first_data_line &&
               !lists(options_.drop_lines, record_.line)) {
      if (is_plain_row(record_)) return &record_;
      sort_out(Line(record_));
    }
  }
  return release();
}

// "Total" may be a category; it is suspect when it first comes among the last rows.
void RowStream::watch_for_totals(const Record* row) {
  if (row == nullptr) {
    if (totals_row_ < 3 || totals_row_ + 3 <= rows_ || lists(options_.keep_lines, totals_line_))
      return;
    fail_on_totals(name(), totals_line_);
  }
  if (++rows_ > limits::kRows)
    fail("{} is past the limit of {}.", name(), counted(limits::kRows, "row"));
  const auto label = std::find_if(row->fields.begin(), row->fields.end(),
                                  [](std::string_view field) { return !trimmed(field).empty(); });
  if (totals_row_ == 0 && label != row->fields.end() && names_a_total(trimmed(*label))) {
    totals_row_ = rows_;
    totals_line_ = row->line;
  }
}

const Record* RowStream::next() {
  const Record* row = next_unchecked();
  watch_for_totals(row);
  return row;
}

}  // namespace saltus
