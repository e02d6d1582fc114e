// Decides a column's kind and format from its distinct spellings, and reads cells by that decision.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "saltus/table.h"
#include "table/quantity.h"

namespace saltus {

struct Spelling {
  std::string text;  // trimmed, in Unicode form C
  std::size_t count = 0;
  std::size_t line = 0;  // where it first stands
};

/// What holds for all of a table's cells.
class CellRules {
 public:
  CellRules() = default;
  explicit CellRules(const ReadOptions& options, std::string file = "") : file_(std::move(file)) {
    add_markers(options);
  }
  /// Takes in the user's own spellings of a missing value.
  void add_markers(const ReadOptions& options);

  /// Throws if the cell is not UTF-8.
  std::string clean(std::string_view cell, std::size_t line) const;
  bool is_missing(const std::string& text) const;
  bool is_marker(const std::string& text) const { return std::ranges::count(missing_, text) > 0; }
  bool is_missing(double value) const { return std::ranges::count(missing_numbers_, value) > 0; }
  const Names& missing_texts() const { return missing_; }
  const std::vector<double>& missing_numbers() const { return missing_numbers_; }
  /// "homes.csv:12", or "row 12" if there is no file.
  std::string place(std::size_t line) const;

  /// How to get past a line of a file, as " or --drop-lines 12"; empty if there is no file.
  std::string or_drop(std::size_t line) const;

  char separator = ',';
  bool has_guards = false;  // see needs_guard
  bool is_wide = false;     // there are too many columns to hold many spellings of each

 private:
  std::string file_;
  Names missing_;
  std::vector<double> missing_numbers_;
};

/// What is known of a column before its cells are seen.
struct ColumnRules {
  std::string name{};
  std::optional<Kind> kind{};
  bool from_model = false;
  std::string decimal{};  // these two are binding
  std::string date_format{};
  std::string usual_format{};  // used if the cells leave a doubt
  std::string unit{};          // these two are the model's
  bool has_units = false;
  bool blanks_unreadable = false;
};

/// Each column's rules, from the options that concern columns.
std::vector<ColumnRules> column_rules(const std::vector<std::string>& names,
                                      const ReadOptions& options);
/// Only those options, with each column by its name.
ReadOptions column_options(const std::vector<std::string>& names, const ReadOptions& options);

struct CellType {
  Kind kind = Kind::category;
  std::string format{};  // empty when no cell depended on one
  std::string unit{};
  bool has_units = false;  // several, so that each cell's is kept
};

/// Counts a column's spellings by whether they read as numbers, dates or words.
class Evidence {
 public:
  Evidence(const std::vector<Spelling>& spellings, const ColumnRules& column,
           const CellRules& rules);

  /// The decimal mark that the column proves, if it holds numbers and proves one.
  std::string proven_mark() const;
  /// The type, if no later cell or other column could change it but by being an error.
  std::optional<CellType> certain_type() const;
  /// `file_mark` is what the other columns prove. Throws if the column is ambiguous.
  CellType type(const std::string& file_mark) const;

 private:
  void weigh(const Spelling& spelling);
  Kind kind() const;
  bool holds_dates() const;
  bool holds_quantities() const;
  CellType number_type(const std::string& file_mark) const;
  std::vector<std::string> best_date_formats() const;
  std::string decimal_mark(const std::string& file_mark) const;
  std::string date_format() const;

  const ColumnRules& column_;
  const CellRules& rules_;
  std::vector<const Spelling*> present_;
  std::size_t numbers_ = 0;  // cells, with or without units
  std::size_t with_units_ = 0;
  std::size_t written_out_ = 0;  // with a unit, or as a range or the like: more than a number
  std::size_t garbled_ = 0;      // words with digits in them
  std::map<std::string, std::size_t> units_;
  std::size_t words_ = 0;
  std::size_t distinct_words_ = 0;
  std::size_t need_point_ = 0;
  std::size_t need_comma_ = 0;
  const Spelling* two_way_ = nullptr;  // such as 1,234
  bool has_hundreds_ = false;
  bool has_codes_ = false;
  bool has_long_wholes_ = false;  // too long for a double to tell apart
};

/// The number or date in a cleaned cell, or NaN if it is missing; nothing if it is neither.
std::optional<Quantity> cell_value(const std::string& text, const CellType& type,
                                   const ColumnRules& column, const CellRules& rules);

}  // namespace saltus
