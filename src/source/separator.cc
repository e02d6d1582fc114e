#include "source/separator.h"

#include <algorithm>
#include <map>

#include "base/fail.h"
#include "table/lookup.h"

namespace saltus {
namespace {

constexpr std::size_t kSampleLines = 200;

char named_separator(const std::string& name) {
  if (name == "tab" || name == "\\t") return '\t';
  if (name == "space") return ' ';
  if (name.size() != 1 || name.find_first_of("\"\r\n") == 0) {
    misuse("{} takes one character, 'tab' or 'space', not {}.", option("separator"), quote(name));
  }
  return name[0];
}

// Of equally common widths, the later wins: titles come first.
std::size_t commonest_width(const std::vector<Line>& lines) {
  std::map<std::size_t, std::size_t> counts;
  std::size_t best = 1;
  for (const Line& line : lines) {
    const std::size_t width = line.cells.size();
    if (!line.is_comment() && ++counts[width] >= counts[best]) best = width;
  }
  return best;
}

Sample split_by(char separator, const std::string& name, const std::string& text,
                std::size_t first_line, const std::vector<int>& dropped) {
  Sample sample{separator, {}};
  Splitter splitter(name, text, first_line, separator, nullptr);
  std::size_t counted_lines = 0;
  try {
    for (Record record; counted_lines < kSampleLines && splitter.next(record);) {
      const Line line(record);
      if (line.filled() == 0 || std::count(dropped.begin(), dropped.end(), line.number) > 0)
        continue;
      if (!line.is_comment()) ++counted_lines;
      sample.lines.push_back(line);
    }
  } catch (const Error&) {
    // If this separator is chosen, the full read meets the fault again and reports it.
    sample.is_cut_short = true;
  }
  sample.width = commonest_width(sample.lines);
  return sample;
}

// The share of lines that have the commonest width. Spaces are in most text, so they must do well.
double evenness(const Sample& sample) {
  double lines = 0;
  double even = 0;
  for (const Line& line : sample.lines) {
    if (line.is_comment()) continue;
    ++lines;
    if (line.cells.size() == sample.width) ++even;
  }
  if (sample.lines.empty() && sample.is_cut_short && sample.separator != ' ') return 0.5;
  return sample.width == 1 ? 0 : even / lines - (sample.separator == ' ' ? 0.001 : 0);
}

std::size_t most_names_on_a_line(const Sample& sample, const Names& wanted) {
  std::size_t most = 0;
  for (std::size_t l = 0; l < sample.lines.size() && l < 20 && !wanted.empty(); ++l) {
    if (sample.lines[l].cells.size() == 1) continue;
    const auto matches = match_names(wanted, sample.lines[l].cells);
    most = std::max<std::size_t>(
        most, wanted.size() - std::count(matches.begin(), matches.end(), std::nullopt));
  }
  return most;
}

// A one-column file, whose cells may hold any of the separators.
bool is_one_column(const Sample& sample, const Names& wanted) {
  if (sample.lines.size() < 2) return false;
  const auto matches = match_names(wanted, {sample.lines[0].cells[0]});
  const bool is_named =
      std::any_of(matches.begin(), matches.end(), [](auto match) { return match; });
  return sample.lines[0].cells.size() == 1 && is_named;
}

}  // namespace

Sample split_sample(const std::string& name, const std::string& text, std::size_t first_line,
                    const ReadOptions& options) {
  const auto split = [&](char separator) {
    return split_by(separator, name, text, first_line, options.drop_lines);
  };
  if (!options.separator.empty()) return split(named_separator(options.separator));
  Sample whole_lines = split('\0');
  if (!whole_lines.lines.empty() && whole_lines.lines[0].cells[0].starts_with("sep=")) {
    const std::string& directive = whole_lines.lines[0].cells[0];
    if (directive.size() == 5) return split(named_separator(directive.substr(4)));
  }
  Sample best = whole_lines;
  std::pair<bool, double> best_score{false, 0.3};
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    if (separator != ' ' && text.find(separator) == std::string::npos) continue;
    if (separator == ' ' && best_score.second > 0.999) break;
    Sample sample = split(separator);
    const bool splits_names =
        separator != ' ' && sample.width > 1 && most_names_on_a_line(sample, options.wanted) > 0;
    const std::pair score{splits_names, evenness(sample)};
    if (score <= best_score) continue;
    best = std::move(sample);
    best_score = score;
  }
  const bool one_column =
      is_one_column(whole_lines, options.wanted) && most_names_on_a_line(best, options.wanted) == 0;
  if (one_column && best.separator == ' ') return whole_lines;
  return best.separator == '\0' && text.find(',') == std::string::npos ? split(',') : best;
}

}  // namespace saltus
