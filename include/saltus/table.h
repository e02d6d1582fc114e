// Tables in memory, and reading them from files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "saltus/choices.h"

namespace saltus {

/// One name or several: `"price"` or `{"width", "height"}`.
struct Names : std::vector<std::string> {
  Names() = default;
  Names(const char* name) : vector{std::string(name)} {}
  Names(std::string name) : vector{std::move(name)} {}
  Names(std::initializer_list<std::string> names) : vector(names) {}
  Names(std::vector<std::string> names) : vector(std::move(names)) {}
};

/// A column's numbers, owned or borrowed. NaN is a missing value.
class Numbers {
 public:
  Numbers() = default;
  Numbers(std::vector<double> values)
      : owned_(std::make_shared<const std::vector<double>>(std::move(values))),
        doubles_(owned_->data()),
        size_(owned_->size()) {}
  /// These two borrow `size` values, `stride` elements apart, which must outlive the column.
  Numbers(const double* first, std::size_t size, std::ptrdiff_t stride)
      : doubles_(first), size_(size), stride_(stride) {}
  Numbers(const float* first, std::size_t size, std::ptrdiff_t stride)
      : floats_(first), size_(size), stride_(stride) {}

  std::size_t size() const { return size_; }
  /// The first value, as whichever type they have; the other is null.
  const double* doubles() const { return doubles_; }
  const float* floats() const { return floats_; }
  std::ptrdiff_t stride() const { return stride_; }
  double operator[](std::size_t row) const {
    const std::ptrdiff_t at = static_cast<std::ptrdiff_t>(row) * stride_;
    return floats_ != nullptr ? floats_[at] : doubles_[at];
  }

 private:
  std::shared_ptr<const std::vector<double>> owned_;
  const double* doubles_ = nullptr;
  const float* floats_ = nullptr;
  std::size_t size_ = 0;
  std::ptrdiff_t stride_ = 1;
};

struct Column {
  std::string name{};
  Kind kind = Kind::number;
  Numbers numbers{};                          ///< Numbers; or dates, as seconds since 1970.
  std::vector<std::int32_t> codes{};          ///< Positions in `categories`; -1 is missing.
  std::vector<std::string> categories{};      ///< Each stands once.
  std::map<double, std::string> spellings{};  ///< How a file wrote its few distinct numbers.
  std::string format{};                       ///< The decimal mark or date format that was found.
  std::string reason{};                       ///< Why the column is ignored.
  bool declared = false;  ///< The user gave the kind, so it is never taken for an identifier.
};

Column number_column(std::string name, std::vector<double> values);
/// An empty string is a missing value.
Column category_column(std::string name, const std::vector<std::string>& values);

/// Where a table came from, and how the file was laid out.
struct Origin {
  std::string name = "the table";
  char separator = ',';
  bool has_header = true;
  std::size_t skipped_lines = 0;
  Names missing{};                             ///< The user's own spellings of a missing value.
  std::map<std::size_t, std::size_t> lines{};  ///< Row to line, where they do not run on by one.
};

struct Table {
  std::vector<Column> columns{};
  std::size_t rows =
      columns.empty() ? 0 : columns.front().numbers.size() + columns.front().codes.size();
  Origin origin{};
  std::vector<std::string> warnings{};
};

/// All are optional: the layout and each column's kind are found from the file.
struct ReadOptions {
  std::string encoding{};
  std::string separator{};
  std::string decimal{};
  std::string date_format{};
  std::optional<bool> header{};
  std::optional<int> skip_lines{};
  std::vector<int> drop_lines{};
  std::vector<int> keep_lines{};
  Names missing{};
  Names ignore{};
  Names category{};
  Names number{};
  bool raw = false;
  /// Columns that will be asked for by name, which helps to tell a header from data.
  Names wanted{};
  int threads = 0;
  /// Polled while reading; on true, Interrupted is thrown.
  std::function<bool()> interrupted{};
};

/// Calls `visit(name, field, help)` for each reading option.
template <class Options, class Visit>
void visit_read_options(Options& o, Visit&& visit) {
  visit("encoding", o.encoding, "The file's text encoding, if not UTF-8: latin1, cp1252, utf-16");
  visit("separator", o.separator, "The character between fields, or 'tab' or 'space'");
  visit("decimal", o.decimal, "The decimal mark: . or ,");
  visit("date_format", o.date_format, "How dates are written, such as %d/%m/%Y");
  visit("header", o.header, "Whether the first row names the columns");
  visit("skip_lines", o.skip_lines, "Lines to pass over at the top of the file");
  visit("drop_lines", o.drop_lines, "Numbers of lines to leave out, such as units or totals");
  visit("keep_lines", o.keep_lines, "Numbers of lines that look like totals but are data");
  visit("missing", o.missing, "More spellings of a missing value, such as -999");
  visit("ignore", o.ignore, "Columns to leave out");
  visit("category", o.category, "Columns to read as categories");
  visit("number", o.number, "Columns to read as numbers");
  visit("raw", o.raw, "Neither add nor remove the ' that stops a spreadsheet running a cell");
}

/// Reads a delimited text file, gzipped or not. The path "-" is standard input.
Table read_table(const std::filesystem::path& path, const ReadOptions& options = {});

/// Treats a table built in memory as reading would: applies the options that concern columns, and
/// finds the numbers and dates among its text columns.
Table interpret(Table table, const ReadOptions& options = {});

/// Reads a file with the same columns as `table`, each as the kind that it has there.
Table read_like(const Table& table, const std::filesystem::path& path,
                const ReadOptions& options = {});

/// How training would treat a column.
struct ColumnReport {
  std::string name;
  Kind kind = Kind::ignored;
  std::size_t missing = 0;
  std::string detail;  ///< Its range, its categories, or why it is ignored.
};

struct Description {
  std::vector<ColumnReport> columns;
  std::vector<std::string> warnings;
};

Description describe(const Table& table);

}  // namespace saltus
