#include "table/column_builder.h"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/fail.h"
#include "base/limits.h"
#include "base/pages.h"
#include "table/cells.h"
#include "table/dates.h"
#include "table/lookup.h"

namespace saltus {
namespace {

// From so many distinct spellings, a column whose type is certain is read cell by cell.
std::size_t many_spellings(const CellRules& rules) { return rules.is_wide ? 32 : 2048; }

[[gnu::noinline]] std::uint64_t hash_of(std::string_view cell) {
  return XXH3_64bits(cell.data(), cell.size());
}

// With the size, this tells any two cells of up to 8 bytes apart.
inline std::uint64_t key_of(std::string_view cell) {
  const std::size_t size = cell.size();
  if (size > 8) return hash_of(cell);
  if (size == 0) return 0;
  const auto byte = [&](std::size_t i) -> std::uint64_t {
    return static_cast<unsigned char>(cell[i]);
  };
  if (size < 4) return byte(0) | byte(size / 2) << 8 | byte(size - 1) << 16;
  std::uint32_t head = 0;
  std::uint32_t tail = 0;
  std::memcpy(&head, cell.data(), 4);
  std::memcpy(&tail, cell.data() + size - 4, 4);
  return std::uint64_t{head} << 32 | tail;
}

std::size_t home_of(std::uint64_t key) { return ((key ^ key >> 29) * 0x9e3779b97f4a7c15) >> 36; }

// In a column of nothing else, yes is true and no is false.
void merge_booleans(Column& column, std::vector<std::int32_t>& codes) {
  std::vector<std::string> kept;
  std::vector<std::int32_t> places;
  for (const std::string& text : column.categories) {
    const auto same = std::ranges::find(
        kept, parse_boolean(text), [](const std::string& other) { return parse_boolean(other); });
    places.push_back(static_cast<std::int32_t>(same - kept.begin()));
    (same == kept.end() ? kept : column.variants).push_back(text);
  }
  for (std::int32_t& code : codes) code = code < 0 ? code : places[code];
  column.categories = std::move(kept);
}

}  // namespace

ColumnBuilder::ColumnBuilder(ColumnRules column, const CellRules& rules, std::size_t expected_rows)
    : column_(std::move(column)), rules_(rules) {
  reserve_large(codes_, expected_rows);
}

inline void ColumnBuilder::add_text(std::string_view cell, std::size_t line) {
  const std::uint64_t key = key_of(cell);
  for (std::size_t at = home_of(key);; ++at) {
    Slot& slot = slots_[at & (slots_.size() - 1)];
    if (slot.code < 0) return add_spelling(cell, slot, line);
    if (slot.key == key && slot.size == cell.size() &&
        (cell.size() <= 8 || written_[slot.code] == cell)) {
      ++spellings_[slot.code].count;
      return codes_.push_back(slot.code);
    }
  }
}

inline bool ColumnBuilder::may_be_code(std::string_view cell) const {
  return type_->format.empty() && !column_.kind && is_padded_code(cell);
}

inline bool ColumnBuilder::add_bare_number(std::string_view cell) {
  // Until a mark has been seen, a mark that cannot occur lets only whole numbers through.
  const char mark = type_->format.empty() ? '\n' : type_->format[0];
  double value = 0;
  if (!cell.empty() && cell[0] == ' ') cell = trimmed(cell);
  if (type_->kind != Kind::number || may_be_code(cell) || !parse_bare_number(cell, mark, value))
    return false;
  values_.push_back(rules_.is_missing(value) ? marked_blank(value) : value);
  return true;
}

void ColumnBuilder::add(std::string_view cell, std::size_t line, std::size_t count) {
  add(&cell, {&line, 1});
  if (!type_) spellings_[codes_.back()].count += count - 1;
}

void ColumnBuilder::add(const std::string_view* cells, std::span<const std::size_t> lines) {
  std::size_t i = 0;
  for (; i < lines.size() && !type_; ++i) add_text(cells[i], lines[i]);
  for (; i < lines.size(); ++i) {
    if (!add_bare_number(cells[i])) add_value(cells[i], lines[i]);
  }
}

void ColumnBuilder::add_spelling(std::string_view cell, Slot& slot, std::size_t line) {
  if (spellings_.size() == limits::kCategories) {
    fail("{}: column {} is past the limit of {}. Pass {}.", rules_.place(line), quote(column_.name),
         counted(limits::kCategories, "distinct value"),
         option("ignore", shell_word(column_.name)));
  }
  slot = {key_of(cell), static_cast<std::uint32_t>(cell.size()),
          static_cast<std::int32_t>(spellings_.size())};
  codes_.push_back(slot.code);
  written_.emplace_back(cell);
  spellings_.push_back({rules_.clean(cell, line), 1, line});
  if (spellings_.size() == many_spellings(rules_)) {
    if (const auto type = Evidence(spellings_, column_, rules_).certain_type())
      return convert(*type);
  }
  if (spellings_.size() * 3 <= slots_.size()) return;
  for (const Slot& old : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
    if (old.code < 0) continue;
    std::size_t at = home_of(old.key);
    while (slots_[at & (slots_.size() - 1)].code >= 0) ++at;
    slots_[at & (slots_.size() - 1)] = old;
  }
}

void ColumnBuilder::add_value(std::string_view cell, std::size_t line) {
  std::string& format = type_->format;
  const bool is_number = type_->kind == Kind::number;
  const Spelling spelling{rules_.clean(cell, line), 1, line};
  if (is_number && may_be_code(spelling.text)) {
    fail("{}: {} in column {} may be a code or a number. Pass {} or {}.", rules_.place(line),
         quote(cell), quote(column_.name), option("category", shell_word(column_.name)),
         option("number", shell_word(column_.name)));
  }
  const std::size_t mark = spelling.text.find_last_of(".,");
  if (is_number && format.empty() && mark != std::string::npos && parse_any_number(spelling.text)) {
    // Where 1234 has no separator, the mark in 1,234 is a decimal one.
    if (has_thousands_ && column_.usual_format.empty()) column_.usual_format = spelling.text[mark];
    format = Evidence({spelling}, column_, rules_).type("").format;
  }
  values_.push_back(read(spelling).value);
}

Quantity ColumnBuilder::read(const Spelling& cell) {
  if (auto quantity = cell_value(cell.text, *type_, column_, rules_)) return *quantity;
  unreadable_count_ += cell.count;
  if (unreadable_.size() < 3 && std::ranges::count(unreadable_, cell.text, &Spelling::text) == 0)
    unreadable_.push_back(cell);
  return {NAN};
}

std::string ColumnBuilder::unreadable() const {
  if (unreadable_.empty()) return "";
  Names examples;
  for (const Spelling& cell : unreadable_) examples.push_back(cell.text);
  const std::string wanted =
      type_->kind == Kind::date
          ? "dates like " + printable(type_->format.empty() ? kIsoDate : type_->format)
      : type_->unit.empty() ? "numbers"
                            : "numbers in " + quote(type_->unit);
  return fmt::format("{}: column {} holds {}{}, but {} {}.", rules_.place(unreadable_[0].line),
                     quote(column_.name), quote_some(examples),
                     unreadable_count_ == 1
                         ? ""
                         : fmt::format(" and the like in {}", counted(unreadable_count_, "cell")),
                     column_.from_model ? "the model needs" : "its other cells are", wanted);
}

void ColumnBuilder::check_readable(const std::string& more) const {
  if (unreadable_.empty() || column_.blanks_unreadable) return;
  const auto& [text, count, line] = unreadable_[0];
  const std::string name = shell_word(column_.name);
  std::string remedy = option("missing", shell_word(text.substr(0, 80))) + ", ";
  remedy += type_->kind == Kind::date ? option("date_format")
                                      : option("number", name) + " to make them blank";
  if (type_->kind == Kind::number && parse_any_number(text)) remedy += ", " + option("decimal");
  if (!column_.kind) remedy += ", " + option("category", name) + " to read them as text";
  fail("{} Fix the cells, or pass {}{}.{}", unreadable(), remedy,
       unreadable_count_ == 1 ? rules_.or_drop(line) : "", more);
}

void ColumnBuilder::convert(const CellType& type) {
  type_ = type;
  std::vector<double> by_code;
  std::vector<std::int32_t> unit_codes;
  std::unordered_map<std::string, std::int32_t> units{{"", kMissingCode}};
  for (const Spelling& spelling : spellings_) {
    const auto [value, unit] = read(spelling);
    by_code.push_back(value);
    const auto [place, is_new] = units.try_emplace(type.has_units ? unit : "", units_.size());
    if (is_new) units_.push_back(unit);
    unit_codes.push_back(place->second);
    has_thousands_ = has_thousands_ || std::abs(value) >= 1000;
    const bool may_be_label =
        type.kind == Kind::number && spellings_.size() < many_spellings(rules_);
    if (may_be_label && !std::isnan(value)) labels_.emplace(value, spelling.text);
  }
  reserve_large(values_, codes_.capacity());
  values_.resize(codes_.size());
  std::transform(codes_.begin(), codes_.end(), values_.begin(),
                 [&](auto code) { return by_code[code]; });
  evidence_.reset();
  slots_ = std::vector<Slot>();
  if (!type.has_units) codes_ = std::vector<std::int32_t>();
  for (std::int32_t& code : codes_) code = unit_codes[code];
  written_ = std::vector<std::string>();
  spellings_ = std::vector<Spelling>();
}

std::string ColumnBuilder::proven_mark() {
  if (type_) return type_->kind == Kind::number ? type_->format : "";
  return evidence_.emplace(spellings_, column_, rules_).proven_mark();
}

// NA may be North America or Namibia. It is a category of its own beside blanks, or other codes.
bool ColumnBuilder::keeps_na() const {
  const auto is_code = [&](const Spelling& s) {
    const bool is_capitals =
        s.text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") == std::string::npos;
    return is_capitals && s.text.size() >= 2 && s.text.size() <= 5 && !rules_.is_missing(s.text) &&
           !parse_boolean(s.text);
  };
  if (rules_.is_marker("NA") || std::ranges::count(spellings_, "NA", &Spelling::text) == 0)
    return false;
  return std::ranges::count(spellings_, "", &Spelling::text) > 0 ||
         2 * std::ranges::count_if(spellings_, is_code) + 1 >= std::ssize(spellings_);
}

// Spellings with one category_key become one category, under the commonest of them. For a model,
// only equal spellings do, and only an empty cell is missing yet: the model's categories decide.
Column ColumnBuilder::finish_categories() {
  constexpr std::size_t kMostVariants = 10'000;
  const bool is_na_kept = keeps_na();
  Column column{.name = column_.name, .kind = Kind::category};
  const auto key_for = [&](std::size_t s) {
    return column_.from_model ? spellings_[s].text : category_key(spellings_[s].text);
  };
  std::vector<std::pair<std::uint32_t, std::int32_t>> slots(std::bit_ceil(2 * spellings_.size()),
                                                            {0, -1});  // a hash and a code
  std::vector<std::size_t> commonest;                                  // each category's spelling
  std::vector<std::int32_t> merged(spellings_.size(), kMissingCode);
  for (std::size_t s = 0; s < merged.size(); ++s) {
    const std::string& text = spellings_[s].text;
    if (column_.from_model ? text.empty()
                           : rules_.is_missing(text) && !(is_na_kept && text == "NA"))
      continue;
    const std::string key = key_for(s);
    const auto hash = static_cast<std::uint32_t>(XXH3_64bits(key.data(), key.size()));
    std::size_t at = hash & (slots.size() - 1);
    while (slots[at].second >= 0 &&
           (slots[at].first != hash || key_for(commonest[slots[at].second]) != key))
      at = (at + 1) & (slots.size() - 1);
    if (slots[at].second < 0) {
      slots[at] = {hash, commonest.size()};
      commonest.push_back(s);
    }
    std::size_t& leader = commonest[merged[s] = slots[at].second];
    if (spellings_[s].count > spellings_[leader].count) leader = s;
  }
  for (std::size_t s = 0; s < merged.size() && column.variants.size() < kMostVariants; ++s) {
    if (written_[s] != spellings_[merged[s] < 0 ? s : commonest[merged[s]]].text)
      column.variants.push_back(written_[s]);
  }
  column.categories.reserve(commonest.size());
  for (const std::size_t s : commonest) column.categories.push_back(std::move(spellings_[s].text));
  const bool all_boolean = std::ranges::all_of(
      column.categories, [](const std::string& text) { return parse_boolean(text).has_value(); });
  if (all_boolean && !column_.from_model) merge_booleans(column, merged);
  for (std::int32_t& code : codes_) code = merged[code];
  column.codes = std::move(codes_);
  return column;
}

Column ColumnBuilder::finish(const std::string& file_mark) {
  if (!type_) {
    if (!evidence_) proven_mark();
    const CellType type = evidence_->type(file_mark);
    if (type.kind == Kind::category) return finish_categories();
    convert(type);
  }
  return {.name = column_.name,
          .kind = type_->kind,
          .numbers = std::move(values_),
          .codes = std::move(codes_),
          .categories = std::move(units_),
          .spellings = std::move(labels_),
          .format = type_->format,
          .unit = type_->unit};
}

std::string agreed_mark(std::vector<ColumnBuilder>& builders) {
  std::set<std::string> marks;
  for (ColumnBuilder& builder : builders) marks.insert(builder.proven_mark());
  marks.erase("");
  return marks.size() == 1 ? *marks.begin() : "";
}

}  // namespace saltus
