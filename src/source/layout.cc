#include "source/layout.h"

#include <algorithm>
#include <set>
#include <span>

#include "base/fail.h"
#include "source/format.h"
#include "source/separator.h"
#include "table/cells.h"
#include "table/dates.h"
#include "table/lookup.h"

namespace saltus {

namespace {

// Tells titles, the header and data apart, by what the sample's later rows hold in each column.
class HeaderFinder {
 public:
  HeaderFinder(const Sample& sample, const ReadOptions& options)
      : lines_(sample.lines), options_(options), width_(sample.width) {
    for (std::size_t l = lines_.size() / 2; l < lines_.size(); ++l) {
      if (lines_[l].cells.size() != width_) continue;
      body_.push_back(&lines_[l]);
      used_ = std::max(used_, lines_[l].used());
    }
    for (std::size_t c = 0; c < width_; ++c) holds_values_.push_back(mostly_values(c));
  }

  /// The first line of the table, and whether it is a header.
  std::pair<std::size_t, bool> find() const {
    if (options_.skip_lines) return {0, options_.header.value_or(is_header(lines_[0]))};
    std::size_t first = 0;
    while (first < lines_.size() && is_title(lines_[first])) ++first;
    if (first == lines_.size()) first = 0;
    if (options_.header != false) {
      if (const auto named = line_with_wanted_names()) return {*named, true};
      if (is_header(lines_[first])) return {first, true};
      if (first > 0 && heads_data(lines_[first - 1])) return {first - 1, true};
    }
    while (first > 0 && !lines_[first - 1].is_comment() && is_data(lines_[first - 1])) --first;
    return {first, options_.header.value_or(false)};
  }

  /// Words, and no values, where the other rows have values.
  bool is_second_header(const Line& line) const {
    const Tally cells = tally(line);
    const auto says_something = [](const std::string& cell) {
      return !is_missing(cell) && !is_placeholder(cell);
    };
    const bool is_lone = std::ranges::count_if(line.cells, says_something) == 1 && width_ > 2;
    return cells.values == 0 && (cells.words > 1 || (cells.words == 1 && is_lone));
  }

 private:
  struct Tally {
    std::size_t values = 0;
    std::size_t words = 0;
  };

  void count(const std::string& cell, Tally& tally) const {
    const Names& missing = options_.missing;
    if (is_missing(cell) || std::count(missing.begin(), missing.end(), cell) > 0) return;
    if (is_value(cell)) {
      ++tally.values;
    } else if (!is_placeholder(cell)) {
      ++tally.words;
    }
  }

  bool mostly_values(std::size_t column) const {
    Tally cells;
    for (std::size_t l = 0; l < body_.size() && cells.values + cells.words < 20; ++l) {
      count(body_[l]->cells[column], cells);
    }
    return cells.values > cells.words;
  }

  Tally tally(const Line& line) const {
    Tally cells;
    for (std::size_t c = 0; c < std::min(width_, line.cells.size()); ++c) {
      if (holds_values_[c]) count(line.cells[c], cells);
    }
    return cells;
  }

  bool is_data(const Line& line) const {
    const Tally cells = tally(line);
    return cells.values > 0 && cells.words == 0 && !counts_up(line);
  }

  bool is_title(const Line& line) const {
    if (line.is_comment() || line.cells[0].starts_with("sep=")) return true;
    if (line.cells.size() < used_ || line.used() > width_) return true;
    return line.filled() * 2 <= used_ && !(line.cells[0].empty() && used_ == 2);
  }

  // Numbers as names: pandas' 0,1,2 or years. Rows of data that do the same are left alone.
  bool counts_up(const Line& line) const {
    const auto run_of = [&](const Line& row) {
      std::vector<double> numbers;
      for (const std::string& cell : row.cells) {
        if (const auto number = parse_number(cell, '.')) numbers.push_back(*number);
      }
      const auto breaks = [](double a, double b) { return b != a + 1; };
      return numbers.size() >= 2 &&
             std::adjacent_find(numbers.begin(), numbers.end(), breaks) == numbers.end() &&
             ((numbers[0] == 0 && numbers.size() >= 3) || (numbers[0] > 1800 && numbers[0] < 2200));
    };
    return run_of(line) &&
           std::none_of(body_.begin(), body_.end(), [&](const Line* row) { return run_of(*row); });
  }

  bool is_header(const Line& line) const {
    const Tally cells = tally(line);
    if (cells.values + cells.words > 0) return !is_data(line);
    // With no numbers to go by, a first row is data if its cells come again below.
    std::size_t recurring = 0;
    for (std::size_t c = 0; c < line.cells.size(); ++c) {
      recurring += std::any_of(lines_.begin(), lines_.end(), [&](const Line& other) {
        return c < other.cells.size() && other.cells[c] == line.cells[c] &&
               other.cells != line.cells;
      });
    }
    return recurring * 2 <= line.cells.size();
  }

  // A header in a comment, as NumPy writes it, or one of the wrong width, which must not pass for
  // a title: its rows then get an error.
  bool heads_data(const Line& line) const {
    if (!line.is_comment())
      return line.filled() > 1 && !(is_data(line) && line.cells.size() == width_);
    return line.used() == used_ || (line.cells[0] == "#" && line.used() == used_ + 1);
  }

  std::optional<std::size_t> line_with_wanted_names() const {
    std::optional<std::size_t> best;
    std::size_t most = 0;
    for (std::size_t l = 0; l < lines_.size() && !options_.wanted.empty(); ++l) {
      const Line& line = lines_[l];
      const auto matches = match_names(options_.wanted, line.cells);
      const auto named =
          static_cast<std::size_t>(std::count_if(matches.begin(), matches.end(), [&](auto match) {
            return match && !is_value(line.cells[*match]);
          }));
      const bool is_whole = !is_title(line) ||
                            (!line.is_comment() && line.filled() + 1 >= used_ && line.filled() > 1);
      if (is_whole && named > most && (l == 0 || !is_data(line))) {
        best = l;
        most = named;
      }
      if (!is_title(line) && !is_second_header(line)) break;
    }
    return best;
  }

  const std::vector<Line>& lines_;
  const ReadOptions& options_;
  std::size_t width_;
  std::size_t used_ = 0;
  std::vector<const Line*> body_;
  std::vector<bool> holds_values_;
};

// R quotes its row names, or numbers them from 1.
bool has_row_names(const Line& header, std::span<const Line> rows) {
  std::set<std::string> seen;
  bool quoted = true;
  bool numbered = rows.size() > 1;
  bool last_is_filled = false;
  for (const Line& row : rows) {
    if (row.cells.size() != header.cells.size() + 1 || !seen.insert(row.cells[0]).second)
      return false;
    quoted = quoted && row.starts_quoted;
    numbered = numbered && row.cells[0] == std::to_string(seen.size());
    last_is_filled = last_is_filled || !row.cells.back().empty();
  }
  return (quoted || numbered) && last_is_filled;
}

Line without_comment_mark(Line header, std::size_t width) {
  if (!header.is_comment()) return header;
  if (header.cells[0] == "#" && header.cells.size() > width)
    header.cells.erase(header.cells.begin());
  if (header.cells[0].starts_with("# ")) header.cells[0].erase(0, 2);
  return header;
}

void check_is_text(const std::string& name, const std::string& sample) {
  if (const Format format = format_by_start(sample); format != Format::text) {
    fail(
        "{} holds {}, not delimited text. The saltus command and the Python package read that from "
        "a file, but not from a pipe.",
        name, format == Format::zip ? "a workbook or a zip archive" : name_of(format));
  }
  for (const std::string& line : split(sample.substr(0, 1 << 16), '\n')) {
    if (fold_case(line.substr(0, 9)) == "@relation")
      fail("{} is ARFF, not delimited text. Save the table as CSV.", name);
    if (!line.empty() && line[0] != '%') break;
  }
  if (std::count(sample.begin(), sample.end(), '\0') * 4 > std::ssize(sample) ||
      sample.starts_with("\xff\xfe") || sample.starts_with("\xfe\xff")) {
    fail("{}:1: the text is not UTF-8. Name its encoding, such as {}.", name,
         option("encoding", "utf-16"));
  }
}

}  // namespace

FileLayout find_layout(const std::string& name, const std::string& text, std::size_t first_line,
                       const ReadOptions& options) {
  check_is_text(name, text);
  const Sample sample = split_sample(name, text, first_line, options);
  FileLayout layout;
  layout.separator = sample.separator;
  if (sample.lines.empty()) return layout;
  const HeaderFinder finder(sample, options);
  const auto [first, has_header] = finder.find();
  const Line top = without_comment_mark(sample.lines[first], sample.width);
  const auto rows = std::span(sample.lines).subspan(first + (has_header ? 1 : 0));
  layout.titles.assign(sample.lines.begin(), sample.lines.begin() + static_cast<long>(first));
  layout.first_data_line = top.number + (has_header ? 1 : 0);
  layout.has_row_names = has_header && has_row_names(top, rows);
  layout.width = top.used();
  for (const Line& row : rows) {
    if (!row.is_comment())
      layout.width = std::max(layout.width, std::min(row.used(), top.cells.size()));
  }
  if (!has_header) return layout;
  layout.header.assign(top.cells.begin(), top.cells.begin() + static_cast<long>(layout.width));
  if (layout.has_row_names) ++layout.width;
  const auto& kept = options.keep_lines;
  if (rows.size() > 1 && rows[0].cells != top.cells && !rows[0].is_comment() &&
      finder.is_second_header(rows[0]) &&
      std::count(kept.begin(), kept.end(), rows[0].number) == 0) {
    fail(
        "{0}:{1}: this row has words where the others have numbers, like units or a second header. "
        "Pass {3} {1} to leave it out, {4} {2} if it is the header, or {5} {1} if it is data.",
        name, rows[0].number, rows[0].number - 1, option("drop_lines"), option("skip_lines"),
        option("keep_lines"));
  }
  return layout;
}

}  // namespace saltus
