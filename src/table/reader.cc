#include "table/reader.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <unordered_set>

#include "base/cores.h"
#include "base/fail.h"
#include "base/workers.h"
#include "table/cells.h"
#include "table/column_builder.h"
#include "table/lookup.h"

namespace saltus {
namespace {

ReadOptions joined(ReadOptions options, const Schema* schema) {
  if (schema == nullptr) return options;
  options.missing.insert(options.missing.end(), schema->missing.begin(), schema->missing.end());
  options.wanted = names_in(schema->columns);
  return options;
}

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

// One thread splits the next batch while the other takes this batch's columns. They change places
// each turn, so that a batch is taken from the cache in which it was split. The error is the one
// that a single thread would meet first.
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

}  // namespace

std::vector<ColumnRules> column_rules(const std::vector<std::string>& names,
                                      const ReadOptions& options) {
  if (!options.decimal.empty() && options.decimal != "." && options.decimal != ",") {
    misuse("--decimal takes . or , and not {}.", quote(options.decimal));
  }
  std::vector<ColumnRules> rules;
  rules.reserve(names.size());
  for (const std::string& name : names) {
    rules.push_back({.name = name, .decimal = options.decimal, .date_format = options.date_format});
  }
  const auto declare = [&](const Names& items, Kind kind, const std::string& option) {
    for (const std::size_t c : select_columns(items, names, option)) {
      if (rules[c].kind)
        misuse("column {} is given two kinds. Name it in one option.", quote(names[c]));
      rules[c].kind = kind;
    }
  };
  declare(options.number, Kind::number, "--number");
  declare(options.category, Kind::category, "--category");
  declare(options.ignore, Kind::ignored, "--ignore");
  return rules;
}

TableReader::TableReader(const std::filesystem::path& path, const ReadOptions& options,
                         const Schema* schema, bool with_targets)
    : options_(joined(options, schema)),
      rows_(path, options_),
      cell_rules_(rows_.name(), options_) {
  cell_rules_.separator = rows_.layout().separator;
  name_columns();
  if (schema != nullptr) {
    follow_schema(*schema, with_targets);
  } else {
    rules_ = column_rules(names_, options_);
  }
  for (std::size_t c = 0; c < rules_.size(); ++c) {
    if (rules_[c].kind != Kind::ignored) places_.push_back(c);
  }
}

void TableReader::name_columns() {
  const FileLayout& layout = rows_.layout();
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
  const Names& wanted = options_.wanted;
  for (const auto& [name, renamed] : repeats_) {
    if (std::count(wanted.begin(), wanted.end(), name) >
        std::count(wanted.begin(), wanted.end(), renamed)) {
      fail("{}:{}: two columns are named {}. Rename one.", rows_.name(), layout.first_data_line - 1,
           quote(name));
    }
  }
}

void TableReader::follow_schema(const Schema& schema, bool with_targets) {
  rules_ = column_rules(names_, {.decimal = options_.decimal, .date_format = options_.date_format});
  for (ColumnRules& rule : rules_) rule.kind = Kind::ignored;
  const auto places = locate(schema, names_, !rows_.layout().header.empty(), rows_.name());
  for (std::size_t c = 0; c < places.size(); ++c) {
    const SchemaColumn& column = schema.columns[c];
    if (!places[c] || (column.is_target && !with_targets)) continue;
    ColumnRules& rule = rules_[*places[c]];
    rule.kind = column.kind;
    rule.from_model = true;
    rule.usual_format = column.format;
  }
}

Table TableReader::empty_table() const {
  const FileLayout& layout = rows_.layout();
  Table table{.origin = {.name = rows_.name(),
                         .separator = layout.separator,
                         .has_header = !layout.header.empty(),
                         .skipped_lines = layout.first_data_line - (layout.header.empty() ? 1 : 2),
                         .missing = options_.missing}};
  for (const std::string& name : names_) {
    table.columns.push_back({.name = name, .kind = Kind::ignored, .reason = "as asked"});
  }
  for (const auto& [name, renamed] : repeats_) {
    table.warnings.push_back(
        fmt::format("a second column named {} is read as {}.", quote(name), quote(renamed)));
  }
  return table;
}

/// Some rows' cells, column by column.
struct TableReader::Batch {
  std::size_t capacity = 0;
  std::vector<std::string_view> cells{};  // [columns, capacity]
  std::vector<std::size_t> lines{};
  std::vector<std::shared_ptr<const void>> storage{};
};

void TableReader::fill(Batch& batch, std::size_t most_rows, Table& table, const Watch& watch) {
  batch.cells.resize(places_.size() * batch.capacity);
  batch.lines.clear();
  batch.storage.clear();
  for (; batch.lines.size() < batch.capacity && table.rows < most_rows; ++table.rows) {
    const Record* row = rows_.next();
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
    if (watch) watch(*row);
  }
}

Table TableReader::read(std::size_t most_rows, const Watch& watch) {
  const std::size_t expected = std::min(most_rows, rows_.expected_rows() * 9 / 8);
  std::vector<ColumnBuilder> builders;
  for (const std::size_t c : places_) builders.emplace_back(rules_[c], cell_rules_, expected);
  Table table = empty_table();
  constexpr std::size_t kBatchCells = 48'000;
  // An odd capacity keeps the columns from landing in the same sets of the cache.
  Batch current{std::clamp<std::size_t>(kBatchCells / names_.size(), 64,
                                        expected > 0 ? expected + 64 : 1024) |
                1};
  Batch next = current;
  fill(current, most_rows, table, watch);
  Workers workers(
      table.rows < current.capacity ? 1 : std::min<std::size_t>(thread_count(options_.threads), 2));
  for (std::size_t turn = 1; !current.lines.empty(); std::swap(current, next), ++turn) {
    if (options_.interrupted && options_.interrupted()) throw Interrupted();
    take_turn(
        workers, turn, builders.size(), [&] { fill(next, most_rows, table, watch); },
        [&](std::size_t b) {
          builders[b].add(&current.cells[b * current.capacity], current.lines);
        });
  }
  const std::string mark = agreed_mark(builders);
  workers.for_each(builders.size(), [&](std::size_t b, std::size_t /*part*/) {
    ColumnRules& rule = rules_[places_[b]];
    Column& column = table.columns[places_[b]] = builders[b].finish(mark);
    column.declared = rule.kind.has_value();
    // Later rows must be read the same way, as these have been used by then.
    if (!column.format.empty())
      (column.kind == Kind::date ? rule.date_format : rule.decimal) = column.format;
  });
  return table;
}

Table read_like(const Table& table, const std::filesystem::path& path, const ReadOptions& options) {
  const Schema schema = schema_of(table);
  return TableReader(path, options, &schema).read(SIZE_MAX);
}

Table read_table(const std::filesystem::path& path, const ReadOptions& options) {
  Table table = TableReader(path, options).read(SIZE_MAX);
  if (!ends_in_sums(table)) return table;
  const std::size_t last_line = line_of(table, table.rows - 1);
  const auto& kept = options.keep_lines;
  if (std::count(kept.begin(), kept.end(), last_line) == 0) {
    fail_on_totals(table.origin.name, last_line);
  }
  return table;
}

}  // namespace saltus
