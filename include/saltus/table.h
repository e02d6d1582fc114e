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
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "saltus/choices.h"
#include "saltus/message.h"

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
  Numbers(std::vector<double> values) : Numbers(owning(std::move(values))) {}

  /// These two borrow `size` values, `stride` elements apart, which must outlive the column unless
  /// `owner` keeps them.
  Numbers(const double* first, std::size_t size, std::ptrdiff_t stride,
          std::shared_ptr<const void> owner = {})
      : owner_(std::move(owner)), doubles_(first), size_(size), stride_(stride) {}
  Numbers(const float* first, std::size_t size, std::ptrdiff_t stride,
          std::shared_ptr<const void> owner = {})
      : owner_(std::move(owner)), floats_(first), size_(size), stride_(stride) {}

  /// Takes over floats or doubles.
  template <class T>
  static Numbers owning(std::vector<T> values) {
    const auto owned = std::make_shared<const std::vector<T>>(std::move(values));
    return {owned->data(), owned->size(), 1, owned};
  }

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
  std::shared_ptr<const void> owner_;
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
  Message reason{};                           ///< Why the column is ignored.
  bool declared = false;  ///< The user gave the kind, so it is never taken for an identifier.
  /// The exact size of each of `numbers`, if they are integers and some are too long for a double.
  std::vector<std::uint64_t> magnitudes{};
  /// The unit that numbers were written with, such as "bhp". Numbers with several units have
  /// `codes` and `categories` too, which give each row's.
  std::string unit{};
  std::vector<std::string> variants{};  ///< Other ways in which the categories were written.
  bool is_extra =
      false;  ///< It was given beside the table, as groups may be, so later tables lack it.
};

Column number_column(std::string name, std::vector<double> values);
/// For int64_t and uint64_t, which stay exact. `missing` is empty, or has a flag for each value.
template <class T>
Column integer_column(std::string name, std::span<const T> values,
                      std::span<const std::uint8_t> missing = {});
/// An empty string is a missing value.
Column category_column(std::string name, const std::vector<std::string>& values);
/// From each row's position in `texts`, or -1. The texts may repeat.
Column category_column(std::string name, std::vector<std::string> texts,
                       std::vector<std::int32_t> codes);

/// All are optional: the layout and each column's kind are found from the file.
/// read_options.def lists them.
struct ReadOptions {
#define SALTUS_READ_OPTION(name, type, ...) type name{};
#include "saltus/read_options.def"

  /// Columns that will be asked for by name, which helps to tell a header from data.
  Names wanted{};
  int threads = 0;
  /// Polled while reading; on true, Interrupted is thrown.
  std::function<bool()> interrupted{};
  /// Called now and then with the rows that this pass over the source has read.
  std::function<void(std::size_t)> on_rows{};
  /// What messages call the source, if not its path.
  std::string name{};
  /// The text is a workbook's cells, written as CSV in UTF-8.
  bool is_sheet = false;
};

/// Where a table came from, and how the file was laid out.
struct Origin {
  std::string name = "the table";
  char separator = ',';  ///< 0 if the table was not delimited text.
  bool has_header = true;
  std::size_t skipped_lines = 0;
  ReadOptions reading{};                       ///< The options that were given for its columns.
  std::map<std::size_t, std::size_t> lines{};  ///< Row to line, where they do not run on by one.
};

struct Table {
  std::vector<Column> columns{};
  std::size_t rows =
      columns.empty() ? 0 : columns.front().numbers.size() + columns.front().codes.size();
  Origin origin{};
  std::vector<std::string> warnings{};
};

/// Calls `visit(name, field, help)` for each reading option.
template <class Options, class Visit>
void visit_read_options(Options& o, Visit&& visit) {
#define SALTUS_READ_OPTION(name, type, scope, help) visit(#name, o.name, help);
#include "saltus/read_options.def"
}

/// Reads a delimited text file, gzipped or not. The path "-" is standard input.
Table read_table(const std::filesystem::path& path, const ReadOptions& options = {});

/// Treats a table built in memory as reading would: applies the options that concern columns, and
/// finds the numbers and dates among its text columns.
Table interpret(Table table, const ReadOptions& options = {});

/// Reads a file with the same columns as `table`, each as the kind that it has there.
Table read_like(const Table& table, const std::filesystem::path& path,
                const ReadOptions& options = {});

/// The columns that the option `name` means. Each item is a name, a position from 1, or
/// several of those joined by commas. Throws a UsageError for one that is not among `names`.
std::vector<std::size_t> select_columns(const std::vector<std::string>& items,
                                        const std::vector<std::string>& names,
                                        const std::string& name);

/// How training would treat a column.
struct ColumnReport {
  std::string name;
  Kind kind = Kind::ignored;
  std::size_t missing = 0;
  Message detail;  ///< Its range, its categories, or why it is ignored.
};

struct Description {
  std::vector<ColumnReport> columns;
  Messages warnings;
};

Description describe(const Table& table, int threads = 0);

}  // namespace saltus
