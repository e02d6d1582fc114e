// A file's rows of data, without its titles, headers and blank lines.
#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "source/layout.h"

namespace saltus {

[[noreturn]] void fail_on_totals(const std::string& file, std::size_t line);

class RowStream {
 public:
  RowStream(const std::filesystem::path& path, ReadOptions options, bool keeps_blank_records);

  const std::string& name() const { return source_.name(); }
  const FileLayout& layout() const { return layout_; }
  /// A guess from the file's size, or 0.
  std::size_t expected_rows() const { return expected_rows_; }
  /// The next row, with at least `layout().width` fields; null at the end.
  const Record* next();

 private:
  const Record* next_unchecked();
  bool is_plain_row(const Record& record) const;
  void sort_out(const Line& line);
  bool may_be_title(const Line& line) const;
  const Record* release();
  void watch_for_totals(const Record* row);

  ReadOptions options_;
  bool keeps_blank_records_;
  TextSource source_;
  FileLayout layout_;
  std::optional<Splitter> splitter_;
  Record record_;
  // Lines that are titles if a header follows, and otherwise rows; then rows that wait their turn.
  std::deque<Line> held_;
  std::deque<Line> ready_;
  std::deque<Line> blanks_;  // empty lines in a table of one column: rows, unless they end the file
  std::size_t expected_rows_ = 0;
  std::size_t rows_ = 0;
  std::size_t totals_line_ = 0;
  std::size_t totals_row_ = 0;
};

}  // namespace saltus
