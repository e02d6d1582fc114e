#include "table/typing.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.h"
#include "table/cells.h"
#include "table/dates.h"

namespace saltus {

std::vector<ColumnRules> column_rules(const std::vector<std::string>& names,
                                      const ReadOptions& options) {
  if (!options.decimal.empty() && options.decimal != "." && options.decimal != ",")
    misuse("{} takes . or , and not {}.", option("decimal"), quote(options.decimal));
  check_date_format(options.date_format);
  std::vector<ColumnRules> rules;
  rules.reserve(names.size());
  for (const std::string& name : names)
    rules.push_back({.name = name, .decimal = options.decimal, .date_format = options.date_format});
  const auto declare = [&](const Names& items, Kind kind, const std::string& name) {
    for (const std::size_t c : select_columns(items, names, name)) {
      if (rules[c].kind)
        misuse("column {} is given two kinds. Name it in one option.", quote(names[c]));
      rules[c].kind = kind;
      rules[c].blanks_unreadable = kind == Kind::number;
    }
  };
  declare(options.number, Kind::number, "number");
  declare(options.category, Kind::category, "category");
  declare(options.ignore, Kind::ignored, "ignore");
  return rules;
}

ReadOptions column_options(const std::vector<std::string>& names, const ReadOptions& options) {
  ReadOptions kept{
      .decimal = options.decimal, .date_format = options.date_format, .missing = options.missing};
  for (const auto list : {&ReadOptions::ignore, &ReadOptions::category, &ReadOptions::number}) {
    for (const std::size_t c : select_columns(options.*list, names, ""))
      (kept.*list).push_back(names[c]);
  }
  return kept;
}

void CellRules::add_markers(const ReadOptions& options) {
  for (const std::string& item : options.missing) {
    // "-999,NULL" is a list, but "-999,0" may be a number too.
    missing_.push_back(composed(trimmed(item)).value_or(item));
    const bool is_list = options.decimal != "," || !parse_number(item, ',');
    for (const std::string& text : is_list ? split(missing_.back(), ',') : std::vector{item}) {
      missing_.push_back(text);
      const auto number = parse_any_number(text);
      if (!number) continue;
      missing_numbers_.push_back(*number);
      if (const std::string plain = fmt::format("{}", *number); plain != text)
        missing_.push_back(plain);
      // A fraction such as -999.9 may have been stored as a float on its way here.
      const double rounded = static_cast<float>(*number);
      if (rounded != *number && rounded != std::floor(rounded)) missing_numbers_.push_back(rounded);
    }
  }
}

std::string CellRules::clean(std::string_view cell, std::size_t line) const {
  while (cell.ends_with('\0')) cell.remove_suffix(1);
  auto text = composed(trimmed(has_guards ? unguarded(trimmed(cell)) : cell));
  if (!text) {
    fail("{}: {} is not UTF-8 text. Name the file's encoding, such as {}.", place(line),
         quote(cell), option("encoding", "cp1252"));
  }
  for (std::size_t at = text->find('\r'); at != std::string::npos; at = text->find('\r', at)) {
    text->replace(at, text->compare(at, 2, "\r\n") == 0 ? 2 : 1, "\n");
  }
  return std::move(*text);
}

bool CellRules::is_missing(const std::string& text) const {
  return saltus::is_missing(text) || is_marker(text);
}

std::string CellRules::or_drop(std::size_t line) const {
  return file_.empty() ? "" : " or " + option("drop_lines", std::to_string(line));
}

std::string CellRules::place(std::size_t line) const {
  return file_.empty() ? fmt::format("row {}", line) : fmt::format("{}:{}", file_, line);
}

Evidence::Evidence(const std::vector<Spelling>& spellings, const ColumnRules& column,
                   const CellRules& rules)
    : column_(column), rules_(rules) {
  if (column.kind == Kind::category) return;
  for (const Spelling& spelling : spellings) {
    if (!rules.is_missing(spelling.text)) weigh(spelling);
  }
}

void Evidence::weigh(const Spelling& spelling) {
  const auto with_point = parse_quantity(spelling.text, '.');
  const bool has_mark = spelling.text.find_first_of(".,") != std::string::npos;
  const auto with_comma = has_mark ? parse_quantity(spelling.text, ',') : with_point;
  if (!with_point && !with_comma) {
    if (is_placeholder(spelling.text)) return;
    words_ += spelling.count;
    ++distinct_words_;
    if (spelling.text.find_first_of("0123456789") != std::string::npos) garbled_ += spelling.count;
  } else {
    const std::string& unit = (with_point ? with_point : with_comma)->unit;
    numbers_ += spelling.count;
    if (!unit.empty()) units_[unit] += spelling.count;
    if (!unit.empty() && currency_in(unit) != unit) with_units_ += spelling.count;
    if (!parse_any_number(spelling.text)) written_out_ += spelling.count;
    if (!with_comma) need_point_ += spelling.count;
    if (!with_point) need_comma_ += spelling.count;
    if (with_point && with_comma && with_point->value != with_comma->value && two_way_ == nullptr)
      two_way_ = &spelling;
    has_hundreds_ = has_hundreds_ || (!has_mark && spelling.text.size() == 3);
    has_long_wholes_ = has_long_wholes_ || (!has_mark && spelling.text.size() > 15 &&
                                            std::abs(with_point->value) > 0x1p53);
    has_codes_ = has_codes_ || is_padded_code(spelling.text);
  }
  present_.push_back(&spelling);
}

bool Evidence::holds_dates() const {
  constexpr std::size_t kProbes = 100;
  const auto is_compact = [](const Spelling* cell) { return is_compact_date(cell->text); };
  if (present_.size() >= 3 && std::ranges::all_of(present_, is_compact)) return true;
  // Among durations, those under a day look like times of day.
  const auto is_long = [](const Spelling* cell) { return !is_any_date(cell->text); };
  if (words_ == 0 && units_.contains("s") && std::ranges::any_of(present_, is_long)) return false;

  std::size_t dates = 0;
  std::size_t others = 0;
  for (std::size_t i = 0; i < std::min(kProbes, present_.size()); ++i) {
    const std::string& text = present_[i]->text;
    const bool is_named = !column_.date_format.empty() && parse_date(text, column_.date_format);
    (is_named || (!parse_any_number(text) && is_any_date(text)) ? dates : others) += 1;
  }
  return dates > 0 && (others == 0 || dates >= 3 * others);
}

// Most cells are more than bare numbers, and they are too many to be the names of a few classes.
bool Evidence::holds_quantities() const {
  constexpr std::size_t kMostUnits = 8;
  const std::size_t distinct = present_.size() - distinct_words_;
  const bool has_one_unit = units_.size() == 1 && with_units_ == numbers_ && words_ == 0;
  return 2 * written_out_ >= numbers_ && units_.size() <= kMostUnits &&
         distinct >= (has_one_unit ? 3 : std::max<std::size_t>(9, 3 * units_.size())) &&
         garbled_ * 19 <= numbers_ && words_ <= numbers_ &&
         (words_ * 19 <= numbers_ || distinct_words_ <= 3);
}

// A few words among many numbers make a column of numbers, so that the words become errors.
Kind Evidence::kind() const {
  if (column_.kind) return *column_.kind;
  if (holds_dates()) return Kind::date;
  const bool all_whole = need_point_ + need_comma_ == 0 && two_way_ == nullptr;
  const bool repeats_long_wholes = has_long_wholes_ && present_.size() * 2 <= numbers_;
  if ((has_codes_ || repeats_long_wholes) && all_whole) return Kind::category;
  if (holds_quantities()) return Kind::number;
  if (written_out_ > 0 && 2 * written_out_ >= numbers_) return Kind::category;
  const std::size_t distinct_numbers = present_.size() - distinct_words_;
  if (written_out_ > 0 && distinct_numbers < 9) return Kind::category;  // such as 0, 1, 2 and 3+
  const std::size_t strays = words_ + with_units_;
  const bool few_words = strays * 19 <= numbers_ || (strays == 1 && numbers_ >= 3) ||
                         (distinct_words_ <= 3 && distinct_numbers > 20);
  return few_words && numbers_ > 0 ? Kind::number : Kind::category;
}

// Among bare numbers, a few cells with units cannot be read. Among quantities, units of time are
// converted; other units, and any words, are kept beside the numbers.
CellType Evidence::number_type(const std::string& file_mark) const {
  CellType type{Kind::number, decimal_mark(file_mark), column_.unit, column_.has_units};
  if (column_.from_model) return type;
  const bool are_bare =
      with_units_ * 19 <= numbers_ || (column_.blanks_unreadable && 2 * with_units_ < numbers_);
  Names units;
  for (const auto& [unit, count] : units_) {
    if (!are_bare || currency_in(unit) == unit) units.push_back(unit);
  }
  const bool are_times = units.size() > 1 && std::ranges::all_of(units, seconds_in);
  type.unit = are_times ? "s" : units.size() == 1 ? units[0] : "";
  type.has_units = (units.size() > 1 && !are_times) || (!are_bare && 2 * with_units_ < numbers_) ||
                   (words_ > 0 && holds_quantities() && !column_.blanks_unreadable);
  return type;
}

std::string Evidence::proven_mark() const {
  if (need_point_ + need_comma_ == 0 || (!column_.kind && words_ > 0)) return "";
  return need_point_ >= need_comma_ ? "." : ",";
}

std::string Evidence::decimal_mark(const std::string& file_mark) const {
  if (need_point_ + need_comma_ == 0 && two_way_ == nullptr) return "";
  if (!column_.decimal.empty()) return column_.decimal;
  if (need_point_ + need_comma_ > 0) return need_point_ >= need_comma_ ? "." : ",";
  if (!file_mark.empty()) return file_mark;
  if (!column_.usual_format.empty()) return column_.usual_format;
  // Before a unit or a plus, a comma with three digits after it groups thousands.
  if (rules_.separator != ';' && 2 * written_out_ >= numbers_) return ".";
  // A point is a decimal point, unless 950 stands beside 1.250 in a file of semicolons.
  const bool may_be_thousands = rules_.separator == ';' && has_hundreds_;
  if (two_way_->text.find(',') == std::string::npos && !may_be_thousands) return ".";
  fail("{}: {} in column {} may be {} or {}. Name the decimal mark: {} or {}",
       rules_.place(two_way_->line), quote(two_way_->text), quote(column_.name),
       parse_quantity(two_way_->text, '.')->value, parse_quantity(two_way_->text, ',')->value,
       option("decimal", "."), option("decimal", ","));
}

// The formats that read the longest run of spellings. A word in the first place is passed over.
std::vector<std::string> Evidence::best_date_formats() const {
  std::vector<std::string> best;
  std::size_t longest = 0;
  for (const char* format : date_formats()) {
    std::size_t read = 0;
    for (const Spelling* spelling : present_) {
      if (parse_date(spelling->text, format)) {
        ++read;
      } else if (read > 0 || is_any_date(spelling->text) || spelling != present_[0]) {
        break;
      }
    }
    if (read > longest) best.clear();
    if (read >= longest) best.emplace_back(format);
    longest = std::max(longest, read);
    if (read == present_.size() && best[0] == kIsoDate) break;
  }
  return best;
}

std::string Evidence::date_format() const {
  if (present_.empty()) return "";
  const auto reads = [](const std::string& format) {
    return [&format](const Spelling* cell) {
      return !format.empty() && parse_date(cell->text, format);
    };
  };
  if (std::ranges::any_of(present_, reads(column_.date_format))) return column_.date_format;
  if (std::ranges::all_of(present_, reads(column_.usual_format))) return column_.usual_format;
  const std::vector<std::string> formats = best_date_formats();
  if (formats[0] == kIsoDate) return "";
  if (std::count(formats.begin(), formats.end(), column_.usual_format) > 0)
    return column_.usual_format;
  for (std::size_t f = 1; f < formats.size(); ++f) {
    for (const Spelling* spelling : present_) {
      const auto one = parse_date(spelling->text, formats[0]);
      const auto other = parse_date(spelling->text, formats[f]);
      if (!one || !other || *one == *other) continue;
      fail("{}: {} in column {} may be {} or {}. Pass {} or {}.", rules_.place(spelling->line),
           quote(spelling->text), quote(column_.name), date_text(*one), date_text(*other),
           option("date_format", shell_word(formats[0])),
           option("date_format", shell_word(formats[f])));
    }
  }
  return formats[0];
}

CellType Evidence::type(const std::string& file_mark) const {
  const Kind found = kind();
  if (found != Kind::date) return found == Kind::number ? number_type(file_mark) : CellType();
  const std::string format = date_format();
  if (column_.from_model || format.find("%y") == std::string::npos ||
      format.find('|') != std::string::npos)
    return {found, format};
  std::vector<double> dates;
  for (const Spelling* spelling : present_) {
    if (const auto date = parse_date(spelling->text, format)) dates.push_back(*date);
  }
  const std::string name = fold_case(column_.name);
  const auto is_named = [&](const char* word) { return name.find(word) != std::string::npos; };
  return {found, format + century_ending(dates, std::ranges::any_of(
                                                    std::array{"birth", "born", "dob"}, is_named))};
}

std::optional<CellType> Evidence::certain_type() const {
  const Kind found = kind();
  const bool mark_is_known =
      two_way_ == nullptr || !proven_mark().empty() || !column_.decimal.empty() ||
      (rules_.is_wide && rules_.separator != ';' && two_way_->text.find(',') == std::string::npos);
  const bool is_plain = words_ + written_out_ == 0 && units_.size() < 2 && !column_.has_units;
  if (found == Kind::number && is_plain && mark_is_known) return type("");
  if (found != Kind::date) return std::nullopt;
  // Later cells could change the century of a two-digit year, or show that times are durations.
  const std::vector<std::string> formats = best_date_formats();
  if (formats.size() == 1 && formats[0] != kTimeOfDay && formats[0].find("%y") == std::string::npos)
    return type("");
  return std::nullopt;
}

std::optional<Quantity> cell_value(const std::string& text, const CellType& type,
                                   const ColumnRules& column, const CellRules& rules) {
  if (rules.is_missing(text)) return Quantity{marked_blank(parse_any_number(text).value_or(NAN))};
  if (type.kind == Kind::date) {
    if (const auto date = parse_date(text, type.format.empty() ? kIsoDate : type.format))
      return Quantity{*date};
  } else if (auto cell = parse_quantity(text, type.format.empty() ? '.' : type.format[0])) {
    if (rules.is_missing(cell->value)) return Quantity{marked_blank(cell->value)};
    const bool is_money = type.unit.empty() && currency_in(cell->unit) == cell->unit;
    if (type.has_units || cell->unit.empty() || cell->unit == type.unit || is_money) return cell;
    const double ratio = seconds_in(cell->unit) / seconds_in(type.unit);
    return ratio > 0 && std::isfinite(ratio) ? std::optional(Quantity{cell->value * ratio})
                                             : std::nullopt;
  }
  if (is_placeholder(text)) return Quantity{NAN};
  if (const auto truth = parse_boolean(text); truth && column.kind == Kind::number)
    return Quantity{*truth ? 1.0 : 0.0};
  return type.has_units ? std::optional(Quantity{NAN, text}) : std::nullopt;
}

}  // namespace saltus
