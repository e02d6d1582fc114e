#include "features/survey.h"

#include <algorithm>
#include <cmath>

#include "base/cores.h"
#include "base/fail.h"
#include "base/workers.h"
#include "features/derived.h"
#include "table/cells.h"
#include "table/columns.h"
#include "table/dates.h"
#include "table/lookup.h"

namespace saltus {
namespace {

bool is_index_name(const Table& table, const Column& column) {
  return table.origin.has_header &&
         (column.name.starts_with("Unnamed: ") || column.name.starts_with("__index_level_") ||
          column.name == default_name(0));
}

bool is_identifier_name(const std::string& name) {
  if (name.ends_with("Id") ||
      (name.ends_with("ID") && name.size() > 2 && name[name.size() - 3] >= 'a'))
    return true;
  const std::string folded = fold_case(name);
  const std::string last_word = folded.substr(folded.find_last_of("_ .-") + 1);
  return last_word == "id" || folded == "rowid" || folded == "index" || folded == "idx" ||
         folded == "row" || folded == "rownames" || folded == "#";
}

// A running number with such a name counts time, which is an input.
bool is_time_name(const std::string& name) {
  const std::string folded = fold_case(name);
  const auto has = [&](const char* word) { return folded.find(word) != std::string::npos; };
  return folded == "t" ||
         std::ranges::any_of(std::array{"day", "week", "month", "year", "quarter", "hour", "minute",
                                        "second", "time", "period", "step"},
                             has);
}

// A repeat among the first rows shows cheaply that a column is no identifier.
bool repeats_early(const Table& table, const Column& column) {
  std::vector<double> first =
      ColumnSample(table, column, all_rows(std::min<std::size_t>(table.rows, 256))).numbers;
  std::sort(first.begin(), first.end());
  return std::adjacent_find(first.begin(), first.end()) != first.end();
}

bool numbers_rows(const Table& table, const Column& column) {
  const bool is_bare_array = !table.origin.has_header && table.origin.lines.empty();
  if (is_bare_array || (repeats_early(table, column) && !is_index_name(table, column)))
    return false;
  if (is_time_name(column.name) && !is_identifier_name(column.name)) return false;
  for (std::size_t row = 0; row < table.rows; ++row) {
    if (column.numbers[row] != std::floor(column.numbers[row])) return false;  // or missing
  }
  const ColumnSample sample(table, column, all_rows(table.rows));
  const bool may_be_years = sample.low >= 1000 && sample.high <= 2500;
  if (is_index_name(table, column)) return !may_be_years;
  const auto rows = static_cast<double>(table.rows);
  const bool is_run = table.rows >= 20 && sample.high - sample.low + 1 == rows && !may_be_years;
  if (!is_run && !is_identifier_name(column.name)) return false;
  const std::vector<double> sorted = sorted_sample(sample.numbers, sample.numbers.size());
  if (std::adjacent_find(sorted.begin(), sorted.end()) != sorted.end()) return false;
  return is_identifier_name(column.name) || sample.low == 0 || sample.low == 1 ||
         (table.rows > 200 && sorted == sample.numbers);
}

// An end of the range that many cells share, far from the rest, and that looks made up.
std::string stand_in_warning(const Column& column, const ColumnSample& sample, double end) {
  const std::string digits = fmt::format("{}", std::abs(end));
  const bool all_nines = digits.size() >= 2 && digits.find_first_not_of("9.") == std::string::npos;
  if (!all_nines && (end > -100 || std::fmod(end, 100) != 0)) return "";
  std::size_t count = 0;
  double low = sample.high;  // of the rest
  double high = sample.low;
  for (const double value : sample.numbers) {
    count += value == end ? 1 : 0;
    low = std::min(low, value == end ? low : value);
    high = std::max(high, value == end ? high : value);
  }
  if (count < 3 || sample.present - count < 3) return "";
  const double gap = end < low ? low - end : end - high;
  if (gap <= high - low && !(end < 0 && low >= 0)) return "";
  return fmt::format(
      "column {0} has {1} of {2}, far from the rest. If that means missing, pass {3} {2}.",
      quote(column.name), counted(count, "cell"), end, option("missing"));
}

std::string detail_of(const Column& column, const ColumnSample& sample) {
  if (column.kind == Kind::category) {
    return fmt::format("{}: {}", counted(sample.distinct_categories, "value"),
                       quote_some(column.categories, 4));
  }
  if (column.kind == Kind::number) {
    const std::string units = !column.codes.empty()
                                  ? ", each with one of " + quote_some(column.categories, 4)
                              : column.unit.empty() ? ""
                                                    : ", in " + quote(column.unit);
    return fmt::format("{:.6g} to {:.6g}{}{}", sample.low, sample.high, units,
                       column.format == "," ? ", with a decimal comma" : "");
  }
  if (column.format == kTimeOfDay) return "times of day";
  return fmt::format("{} to {}, written {}", date_text(sample.low), date_text(sample.high),
                     column.format.empty() ? kIsoDate : printable(column.format));
}

}  // namespace

std::string why_uninformative(const Column& column, const ColumnSample& sample) {
  if (column.kind == Kind::ignored) return column.reason.marked();
  if (sample.present == 0) return "empty";
  const bool varies = sample.distinct_categories > 1 || sample.low < sample.high;
  const bool is_checkbox = std::min(sample.present, sample.missing) >= 5;  // a mark, or a blank
  return varies || is_checkbox ? "" : "constant";
}

std::string why_identifier(const Table& table, const Column& column) {
  if (column.declared) return "";
  if (column.kind == Kind::number && numbers_rows(table, column)) {
    return "a row number or identifier; keep it with " + option("number", shell_word(column.name));
  }
  if (column.kind != Kind::category) return "";
  const std::size_t present = table.rows - std::count(column.codes.begin(), column.codes.end(), -1);
  if (column.categories.size() * 10 < present * 9) return "";
  const ColumnSample sample(table, column, all_rows(table.rows));
  const bool all_differ = sample.distinct_categories * 10 >= sample.present * 9;
  if (all_differ && (sample.present >= 10 || is_index_name(table, column))) {
    if (looks_like_text(column))
      return "text whose words are not used; see " + option("text", shell_word(column.name));
    return "an identifier; keep it with " + option("category", shell_word(column.name));
  }
  return "";
}

std::vector<std::string> doubts_about(const Column& column, const ColumnSample& sample) {
  std::vector<std::string> doubts;
  if (column.kind == Kind::number) {
    doubts = {stand_in_warning(column, sample, sample.low),
              stand_in_warning(column, sample, sample.high)};
  }
  std::erase(doubts, "");
  return doubts;
}

Description describe(const Table& table, int threads) {
  check_table(table);
  Description description{std::vector<ColumnReport>(table.columns.size()), table.warnings};
  std::vector<std::vector<std::string>> doubts(table.columns.size());
  const RowList rows = all_rows(table.rows);
  Workers(table.rows * table.columns.size() < 100'000 ? 1 : thread_count(threads))
      .for_each(doubts.size(), [&](std::size_t c, std::size_t /*part*/) {
        const Column& column = table.columns[c];
        const ColumnSample sample(table, column, rows);
        std::string reason = why_uninformative(column, sample);
        if (reason.empty()) reason = why_identifier(table, column);
        const bool is_text = looks_like_text(column);
        const bool is_used = is_text || (reason.empty() && column.kind != Kind::ignored);
        description.columns[c] = {
            column.name, is_used ? column.kind : Kind::ignored, sample.missing,
            is_used ? (is_text ? "text; " : "") + detail_of(column, sample) : reason};
        doubts[c] = doubts_about(column, sample);
      });
  for (const auto& some : doubts) append(description.warnings, some);
  return description;
}

}  // namespace saltus
