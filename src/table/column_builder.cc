#include "table/column_builder.h"

#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/fail.h"
#include "base/limits.h"
#include "base/pages.h"
#include "table/cells.h"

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
  if (is_number && may_be_code(cell)) {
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
  values_.push_back(cell_value(spelling, *type_, column_, rules_));
}

void ColumnBuilder::convert(const CellType& type) {
  std::vector<double> by_code;
  for (const Spelling& spelling : spellings_) {
    const double value = by_code.emplace_back(cell_value(spelling, type, column_, rules_));
    has_thousands_ = has_thousands_ || std::abs(value) >= 1000;
    const bool may_be_label =
        type.kind == Kind::number && spellings_.size() < many_spellings(rules_);
    if (may_be_label && !std::isnan(value)) labels_.emplace(value, spelling.text);
  }
  reserve_large(values_, codes_.capacity());
  values_.resize(codes_.size());
  std::transform(codes_.begin(), codes_.end(), values_.begin(),
                 [&](auto code) { return by_code[code]; });
  type_ = type;
  evidence_.reset();
  slots_ = std::vector<Slot>();
  codes_ = std::vector<std::int32_t>();
  written_ = std::vector<std::string>();
  spellings_ = std::vector<Spelling>();
}

std::string ColumnBuilder::proven_mark() {
  if (type_) return type_->kind == Kind::number ? type_->format : "";
  return evidence_.emplace(spellings_, column_, rules_).proven_mark();
}

// Spellings that are the same once cleaned become one category, and so do TRUE and true. For a
// model, only an empty cell is missing yet: the model may know "NA" as a label.
Column ColumnBuilder::finish_categories() {
  const bool all_boolean = std::all_of(
      spellings_.begin(), spellings_.end(),
      [&](const Spelling& s) { return rules_.is_missing(s.text) || parse_boolean(s.text); });
  Column column{.name = column_.name, .kind = Kind::category};
  std::unordered_map<std::string_view, std::int32_t> known(spellings_.size());
  std::vector<std::int32_t> merged;
  for (const Spelling& spelling : spellings_) {
    if (column_.from_model ? spelling.text.empty() : rules_.is_missing(spelling.text)) {
      merged.push_back(-1);
      continue;
    }
    std::string_view key = spelling.text;
    if (all_boolean && parse_boolean(key)) key = *parse_boolean(key) ? "true" : "false";
    const auto [place, is_new] = known.emplace(key, column.categories.size());
    if (is_new) column.categories.push_back(spelling.text);
    merged.push_back(place->second);
  }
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
          .spellings = std::move(labels_),
          .format = type_->format};
}

std::string agreed_mark(std::vector<ColumnBuilder>& builders) {
  std::set<std::string> marks;
  for (ColumnBuilder& builder : builders) marks.insert(builder.proven_mark());
  marks.erase("");
  return marks.size() == 1 ? *marks.begin() : "";
}

}  // namespace saltus
