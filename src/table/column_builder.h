// Cells to a typed column. Distinct spellings are collected, and each is read once at the end; a
// column with many of them is read cell by cell, as soon as its type is certain.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "table/typing.h"

namespace saltus {

// Aligned so that threads on neighbouring columns share no cache line.
class alignas(64) ColumnBuilder {
 public:
  ColumnBuilder(ColumnRules column, const CellRules& rules, std::size_t expected_rows = 0);

  /// One cell, which stands for `count` equal ones when the column's kind is decided.
  void add(std::string_view cell, std::size_t line, std::size_t count);
  /// A cell for each of `lines`.
  void add(const std::string_view* cells, std::span<const std::size_t> lines);
  /// The decimal mark that this column proves, or "". No cell may be added after this.
  std::string proven_mark();
  /// `file_mark` is the mark that the table's columns agree on, or "".
  Column finish(const std::string& file_mark);
  /// After `finish`, what is to be said of the cells that were no number or date and so are blank;
  /// empty if there were none.
  std::string unreadable() const;
  /// Throws that and `more`, unless the user has asked for such cells to be blank.
  void check_readable(const std::string& more = "") const;

 private:
  struct Slot {
    std::uint64_t key = 0;  // a short cell's own bytes, or a longer one's hash
    std::uint32_t size = 0;
    std::int32_t code = -1;
  };

  void add_text(std::string_view cell, std::size_t line);
  void add_spelling(std::string_view cell, Slot& slot, std::size_t line);
  bool may_be_code(std::string_view cell) const;
  bool add_bare_number(std::string_view cell);
  void add_value(std::string_view cell, std::size_t line);
  Quantity read(const Spelling& cell);
  void convert(const CellType& type);
  bool keeps_na() const;
  Column finish_categories();

  ColumnRules column_;
  const CellRules& rules_;
  std::vector<Slot> slots_ = std::vector<Slot>(8);
  std::vector<std::string> written_;  // each spelling as in the file
  std::vector<Spelling> spellings_;
  std::vector<std::int32_t> codes_;
  std::optional<Evidence> evidence_;
  std::optional<CellType> type_;
  bool has_thousands_ = false;  // a whole number past 999 was written with no separator
  std::vector<double> values_;
  std::map<double, std::string> labels_;
  std::vector<std::string> units_;  // that codes_ then points into, for numbers with several
  std::size_t unreadable_count_ = 0;
  std::vector<Spelling> unreadable_;  // the first few
};

/// The mark that the builders prove, unless they disagree.
std::string agreed_mark(std::vector<ColumnBuilder>& builders);

}  // namespace saltus
