// Where tables come from: a file of delimited text, or a stream of Arrow record batches.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "saltus/table.h"

struct ArrowArrayStream;

namespace saltus {

struct Schema;

/// Some rows of a source.
struct Chunk {
  Table table{};
  std::vector<std::string> kept{};  ///< [rows, kept columns]: cells to be copied to an output.
};

/// The size of a table, as it is known before its cells are read.
struct Extent {
  static constexpr std::size_t kShortCell = 32;  ///< Bytes; no number or date is longer.

  std::size_t rows = 0, columns = 0;
  std::size_t text_bytes = 0;  ///< In the cells that are not short.

  void count_cell(std::size_t bytes, std::size_t times = 1) {
    text_bytes += bytes > kShortCell ? bytes * times : 0;
  }
};

/// A table that is read a chunk at a time, as typed columns.
class Source {
 public:
  virtual ~Source() = default;

  /// What a model reads a source for. A record of blanks is a row, except in evaluation.
  enum class Purpose { prediction, evaluation, any };

  /// Goes to the first row, and returns the columns' names. With a model's `schema`, which must
  /// outlive the reading, only the columns that the purpose needs are read.
  virtual Names start(const Schema* schema = nullptr, Purpose purpose = Purpose::any) = 0;
  /// The next rows, which are fewer than `rows` only at the end. `keep` has columns' positions.
  virtual Chunk next(std::size_t rows, std::span<const std::size_t> keep = {}) = 0;

  /// These two pass over all the rows, from the start. `rows` are positions, in rising order.
  virtual Extent measure() = 0;
  virtual Table take(std::span<const std::uint32_t> rows) = 0;
};

/// A delimited text file, gzipped or not. The path "-" is standard input.
std::unique_ptr<Source> csv_source(std::filesystem::path path, ReadOptions options = {});
/// Record batches, through the Arrow C stream interface. Each start calls `open` to fill in a new
/// stream, which the source then releases.
std::unique_ptr<Source> arrow_source(std::function<void(ArrowArrayStream*)> open,
                                     ReadOptions options = {});

/// All the rows.
Table read_table(Source& source);
/// All the rows of a source with the same columns as `table`, each as the kind that it has there.
Table read_like(const Table& table, Source& source);

/// What a file or folder holds, by its first bytes. A zip archive may be an xlsx or ods workbook.
enum class Format { text, json, parquet, arrow, xls, zip, zstd };
constexpr auto names_of(Format /*tag*/) {
  return spellings("text", "JSON", "Parquet", "Arrow", "xls", "zip", "zstd");
}
/// A pipe counts as text, since it cannot be read twice.
Format format_of(const std::filesystem::path& path);

}  // namespace saltus
