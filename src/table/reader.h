// Reads a file as one table, or as a series of small ones.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "table/rows.h"
#include "table/schema.h"
#include "table/typing.h"

namespace saltus {

class TableReader {
 public:
  using Watch = std::function<void(const Record&)>;

  /// With a schema, only its columns are read, each as its kind; targets only `with_targets`.
  TableReader(const std::filesystem::path& path, const ReadOptions& options,
              const Schema* schema = nullptr, bool with_targets = true);

  const std::vector<std::string>& names() const { return names_; }
  /// The next `most_rows` rows; none at the end. `watch` sees each row's cells as written.
  Table read(std::size_t most_rows, const Watch& watch = {});

 private:
  struct Batch;

  void fill(Batch& batch, std::size_t most_rows, Table& table, const Watch& watch);
  void name_columns();
  void follow_schema(const Schema& schema, bool with_targets);
  Table empty_table() const;

  ReadOptions options_;
  RowStream rows_;
  CellRules cell_rules_;
  std::vector<std::string> names_;
  std::vector<ColumnRules> rules_;
  std::size_t last_line_ = 0;
  std::vector<std::size_t> places_;                           // of the columns that are read
  std::vector<std::pair<std::string, std::string>> repeats_;  // a repeated name, and its stand-in
};

/// Each column's rules, from --ignore, --category, --number, --decimal and --date-format.
std::vector<ColumnRules> column_rules(const std::vector<std::string>& names,
                                      const ReadOptions& options);

}  // namespace saltus
