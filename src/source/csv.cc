// A file of delimited text as a Source.

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <unordered_set>

#include "base/cores.h"
#include "base/fail.h"
#include "base/files.h"
#include "base/rows.h"
#include "base/workers.h"
#include "saltus/source.h"
#include "source/report.h"
#include "source/rows.h"
#include "table/cells.h"
#include "table/column_builder.h"
#include "table/extremes.h"
#include "table/lookup.h"
#include "table/schema.h"

namespace saltus {
namespace {

// A last row with no label, in which every number is the sum of those above it.
bool ends_in_sums(const Table& table) {
  if (table.rows < 6) return false;
  std::size_t sums = 0;
  for (const Column& column : table.columns) {
    if (column.kind != Kind::number || std::isnan(column.numbers[table.rows - 1])) continue;
    double total = 0;
    std::size_t terms = 0;
    for (std::size_t row = 0; row + 1 < table.rows; ++row) {
      if (std::isnan(column.numbers[row]) || column.numbers[row] == 0) continue;
      total += column.numbers[row];
      ++terms;
    }
    if (std::abs(column.numbers[table.rows - 1] - total) > 1e-6 * std::abs(total)) return false;
    if (terms >= 4 && total != 0) ++sums;
  }
  return sums > 0;
}

// One thread splits the next batch into cells while the other parses this batch's columns. They
// swap jobs each turn, so that a batch is parsed by the core whose cache holds it. If several fail,
// the error is the one that a single thread would meet first.
template <class SplitRows, class TakeColumn>
void take_turn(Workers& workers, std::size_t turn, std::size_t columns, const SplitRows& split_rows,
               const TakeColumn& take_column) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::exception_ptr> errors(columns + 1);
  const auto attempt = [&](std::size_t item) {
    try {
      item == columns ? split_rows() : take_column(item);
    } catch (...) {
      errors[item] = std::current_exception();
    }
  };
  workers.run(workers.threads(), [&](std::size_t part) {
    if (part == turn % workers.threads()) attempt(columns);
    for (std::size_t column = next++; column < columns; column = next++) attempt(column);
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

/// Some rows' cells, column by column.
struct Batch {
  std::size_t capacity = 0;
  std::vector<std::string_view> cells{};  // [columns, capacity]
  std::vector<std::size_t> lines{};
  std::vector<std::shared_ptr<const void>> storage{};
};

class CsvSource final : public Source {
 public:
  CsvSource(std::filesystem::path path, ReadOptions options)
      : path_(std::move(path)), options_(std::move(options)) {}

  Names start(const Schema* schema, Purpose purpose) override;
  Chunk next(std::size_t most_rows, std::span<const std::size_t> keep) override;
  Extent measure() override;
  Table take(RowSpan rows) override {
    start(nullptr, Purpose::any);
    chosen_ = rows;
    return next(rows.size(), {}).table;
  }

 private:
  const Record* next_row();
  void check_for_totals(const Table& table) const;
  void name_columns(const Names& wanted);
  Table empty_table() const;
  void fill(Batch& batch, std::size_t most_rows, std::span<const std::size_t> keep, Chunk& chunk);

  std::filesystem::path path_;
  ReadOptions options_;
  ReadOptions given_;                // for the columns
  std::optional<ScratchFile> copy_;  // of a pipe
  std::optional<RowStream> rows_;
  std::size_t position_ = 0;  // of the next row
  RowSpan chosen_;            // the rows that `take` has still to read
  bool has_schema_ = false;
  CellRules cell_rules_;
  std::vector<std::string> names_;
  std::vector<ColumnRules> rules_;
  std::size_t last_line_ = 0;
  std::vector<std::size_t> places_;                           // of the columns that are read
  std::vector<std::pair<std::string, std::string>> repeats_;  // a repeated name, and its new one
};

Names CsvSource::start(const Schema* schema, Purpose purpose) {
  const bool with_targets = purpose != Purpose::prediction;
  ReadOptions options = options_;
  std::tie(position_, chosen_, has_schema_) = std::tuple(0, RowSpan(), schema != nullptr);
  if (schema != nullptr) {
    append(options.missing, schema->reading.missing);
    options.wanted = names_in(schema->columns);
  }
  const FileLayout& layout =
      rows_.emplace(path_, options, schema != nullptr && purpose != Purpose::evaluation).layout();
  cell_rules_ = CellRules(options_, rows_->name());
  if (schema != nullptr) cell_rules_.add_markers(schema->reading);
  cell_rules_.separator = layout.separator;
  cell_rules_.has_guards = !options.raw;
  cell_rules_.is_wide = layout.width > 1000;
  name_columns(options.wanted);
  rules_ = schema == nullptr
               ? column_rules(names_, options)
               : schema_rules(*schema, with_targets, names_, !layout.header.empty(), rows_->name());
  given_ = schema == nullptr ? column_options(names_, options) : schema->reading;
  for (const std::size_t c : select_columns(options.number, names_, "number"))
    rules_[c].blanks_unreadable = true;
  places_.clear();
  for (std::size_t c = 0; c < rules_.size(); ++c) {
    std::tie(rules_[c].decimal, rules_[c].date_format) =
        std::tie(options.decimal, options.date_format);
    if (rules_[c].kind != Kind::ignored) places_.push_back(c);
  }
  return names_;
}

const Record* CsvSource::next_row() {
  while (const Record* row = rows_->next()) {
    ++position_;
    if (chosen_.empty()) return row;
    if (position_ <= chosen_[0]) continue;
    chosen_ = chosen_.subspan(1);
    return row;
  }
  return nullptr;
}

Extent CsvSource::measure() {
  constexpr std::size_t kRowsBetweenReports = 1 << 14;
  if (std::error_code absent; path_ == "-" || std::filesystem::is_other(path_, absent)) {
    TextSource pipe(path_, "", options_.name);
    copy_.emplace();
    std::size_t size = 0;
    for (std::string text; pipe.read(text); size += std::exchange(text, {}).size())
      copy_->write(size, text);
    options_.name = pipe.name();
    path_ = copy_->path();
  }
  Extent extent{.columns = start(nullptr, Purpose::any).size()};
  while (const Record* row = next_row()) {
    for (const std::size_t c : places_) extent.count_cell(row->fields[c].size());
    if (++extent.rows % kRowsBetweenReports == 0) report_rows(options_, extent.rows);
  }
  return extent;
}

void CsvSource::check_for_totals(const Table& table) const {
  if (!ends_in_sums(table)) return;
  const std::size_t line = line_of(table, table.rows - 1);
  if (std::ranges::count(options_.keep_lines, line) == 0) fail_on_totals(table.origin.name, line);
}

void CsvSource::name_columns(const Names& wanted) {
  const FileLayout& layout = rows_->layout();
  repeats_.clear();
  names_.clear();
  names_.resize(layout.width - layout.header.size());
  for (const std::string& cell : layout.header) {
    names_.push_back(cell_rules_.clean(cell, layout.first_data_line - 1));
  }
  const std::unordered_set<std::string> given(names_.begin(), names_.end());
  std::unordered_set<std::string> taken;
  for (std::size_t c = 0; c < names_.size(); ++c) {
    std::string& name = names_[c];
    if (name.empty() || taken.contains(name)) {
      const std::string first = name;
      name = name.empty() ? default_name(c) : fmt::format("{}_{}", name, c + 1);
      while (given.contains(name) || taken.contains(name)) name += '_';
      if (!first.empty()) repeats_.emplace_back(first, name);
    }
    taken.insert(name);
  }
  for (const auto& [name, renamed] : repeats_) {
    if (std::count(wanted.begin(), wanted.end(), name) >
        std::count(wanted.begin(), wanted.end(), renamed)) {
      fail("{}:{}: two columns are named {}. Rename one.", rows_->name(),
           layout.first_data_line - 1, quote(name));
    }
  }
}

Table CsvSource::empty_table() const {
  const FileLayout& layout = rows_->layout();
  Table table{.origin = {.name = rows_->name(),
                         .separator = options_.is_sheet ? '\0' : layout.separator,
                         .has_header = !layout.header.empty(),
                         .skipped_lines = layout.first_data_line - (layout.header.empty() ? 1 : 2),
                         .reading = given_}};
  for (const std::string& name : names_) {
    table.columns.push_back({.name = name, .kind = Kind::ignored, .reason = "as asked"});
  }
  for (const auto& [name, renamed] : repeats_) {
    table.warnings.push_back(
        fmt::format("a second column named {} is read as {}.", quote(name), quote(renamed)));
  }
  return table;
}

void CsvSource::fill(Batch& batch, std::size_t most_rows, std::span<const std::size_t> keep,
                     Chunk& chunk) {
  Table& table = chunk.table;
  batch.cells.resize(places_.size() * batch.capacity);
  batch.lines.clear();
  batch.storage.clear();
  for (; batch.lines.size() < batch.capacity && table.rows < most_rows; ++table.rows) {
    const Record* row = next_row();
    if (row == nullptr) break;
    if (table.rows == 0 || row->line != last_line_ + 1)
      table.origin.lines.emplace(table.rows, row->line);
    last_line_ = row->line;
    std::string_view* cells = batch.cells.data() + batch.lines.size();
    for (std::size_t p = 0; p < places_.size(); ++p)
      cells[p * batch.capacity] = row->fields[places_[p]];
    batch.lines.push_back(row->line);
    if (batch.storage.empty() || batch.storage.back() != row->storage)
      batch.storage.push_back(row->storage);
    for (const std::size_t c : keep) {
      std::string_view cell = row->fields[c];
      cell.remove_prefix(std::min(cell.find_first_not_of(" \t"), cell.size()));
      cell_rules_.clean(cell, row->line);  // checks its encoding
      chunk.kept.emplace_back(options_.raw ? cell : unguarded(cell));
    }
  }
}

Chunk CsvSource::next(std::size_t most_rows, std::span<const std::size_t> keep) {
  const std::size_t expected = std::min(most_rows, rows_->expected_rows() * 9 / 8);
  std::vector<ColumnBuilder> builders;
  for (const std::size_t c : places_) builders.emplace_back(rules_[c], cell_rules_, expected);
  Chunk chunk{empty_table()};
  Table& table = chunk.table;
  constexpr std::size_t kBatchCells = 48'000;
  // An odd capacity keeps the columns from landing in the same sets of the cache.
  Batch current{std::clamp<std::size_t>(kBatchCells / names_.size(), 64,
                                        expected > 0 ? expected + 64 : 1024) |
                1};
  Batch next = current;
  fill(current, most_rows, keep, chunk);
  Workers workers(
      table.rows < current.capacity ? 1 : std::min<std::size_t>(thread_count(options_.threads), 2));
  for (std::size_t turn = 1; !current.lines.empty(); std::swap(current, next), ++turn) {
    report_rows(options_, position_);
    take_turn(
        workers, turn, builders.size(), [&] { fill(next, most_rows, keep, chunk); },
        [&](std::size_t b) {
          builders[b].add(&current.cells[b * current.capacity], current.lines);
        });
  }
  const std::string mark = agreed_mark(builders);
  workers.for_each(builders.size(), [&](std::size_t b, std::size_t /*part*/) {
    ColumnRules& rule = rules_[places_[b]];
    Column& column = table.columns[places_[b]] = builders[b].finish(mark);
    column.declared = rule.kind.has_value();
    // Later chunks must be read in the same format as this one.
    if (!column.format.empty())
      (column.kind == Kind::date ? rule.date_format : rule.decimal) = column.format;
  });
  for (std::size_t b = 0; b < builders.size(); ++b) {
    if (builders[b].unreadable().empty()) continue;
    // So that one run shows all that is wrong with the column.
    const Column& column = table.columns[places_[b]];
    const std::optional<Extreme> extreme = find_extreme(column.numbers);
    builders[b].check_readable(extreme ? " Also, " + extreme->text(table, column) : "");
    table.warnings.push_back(builders[b].unreadable() + " They are read as blank.");
  }
  if (most_rows == SIZE_MAX && !has_schema_) check_for_totals(table);
  return chunk;
}

}  // namespace

std::unique_ptr<Source> csv_source(std::filesystem::path path, ReadOptions options) {
  column_rules({},
               {.decimal = options.decimal, .date_format = options.date_format});  // checks these
  if (options.is_sheet)
    std::tie(options.separator, options.encoding, options.raw) = std::tuple(",", "", true);
  if (!options.sheet.empty() && !options.is_sheet)
    misuse("{} is for workbooks, and this is not one.", option("sheet"));
  return std::make_unique<CsvSource>(std::move(path), std::move(options));
}

Table read_table(Source& source) {
  source.start();
  return source.next(SIZE_MAX).table;
}

Table read_like(const Table& table, Source& source) {
  const Schema schema = schema_of(table);
  source.start(&schema, Source::Purpose::evaluation);
  return source.next(SIZE_MAX).table;
}

Table read_like(const Table& table, const std::filesystem::path& path, const ReadOptions& options) {
  return read_like(table, *csv_source(path, options));
}

Table read_table(const std::filesystem::path& path, const ReadOptions& options) {
  return read_table(*csv_source(path, options));
}

}  // namespace saltus
