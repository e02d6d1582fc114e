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
};

/// A delimited text file, gzipped or not. The path "-" is standard input, which starts only once.
std::unique_ptr<Source> csv_source(std::filesystem::path path, ReadOptions options = {});
/// Record batches, through the Arrow C stream interface. Each start calls `open` to fill in a new
/// stream, which the source then releases.
std::unique_ptr<Source> arrow_source(std::function<void(ArrowArrayStream*)> open,
                                     ReadOptions options = {});

/// All the rows.
Table read_table(Source& source);

}  // namespace saltus
