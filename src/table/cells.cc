#include "table/cells.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <initializer_list>
#include <tuple>

#include "base/text.h"

namespace saltus {
namespace {

using Texts = std::initializer_list<std::string_view>;

constexpr std::array<std::string_view, 5> kCurrencies{"$", "€", "£", "¥", "₹"};

bool is_one_of(std::string_view text, Texts texts) {
  return std::find(texts.begin(), texts.end(), text) != texts.end();
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool take_prefix(std::string_view& text, Texts prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(), [&](std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
  });
}

bool take_suffix(std::string_view& text, Texts suffixes) {
  return std::any_of(suffixes.begin(), suffixes.end(), [&](std::string_view suffix) {
    if (!text.ends_with(suffix)) return false;
    text = trimmed(text.substr(0, text.size() - suffix.size()));
    return true;
  });
}

std::string_view take_digits(std::string_view& text) {
  const auto digits =
      text.substr(0, std::find_if_not(text.begin(), text.end(), is_digit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

// "1,234,567.5" and India's "12,34,567.5" without their separators; nothing if they are misplaced.
std::optional<std::string> ungrouped(std::string_view text, char decimal) {
  const Texts separators = {
      decimal == '.' ? "," : ".", " ", "\u00a0", "\u202f", "\u2009", "'", "’"};
  std::string digits(take_digits(text));
  const bool may_group = !digits.empty() && digits.size() <= 3 && digits[0] != '0';
  std::size_t last_group = 3;
  for (bool first = true; take_prefix(text, separators); first = false) {
    const std::string_view group = take_digits(text);
    if (!may_group || group.size() < 2 || group.size() > 3) return std::nullopt;
    if (!first && group.size() < last_group) return std::nullopt;
    last_group = group.size();
    digits += group;
  }
  if (last_group != 3 || (digits.empty() && !text.starts_with(decimal))) return std::nullopt;
  return digits.append(text);
}

constexpr std::uint64_t kMarkedNan = 0x7ff9'0000'0000'0000;  // the low 32 bits are the marker

}  // namespace

double marked_blank(double marker) {
  if (!(std::abs(marker) < 1e9) || marker != std::floor(marker)) return NAN;
  return std::bit_cast<double>(kMarkedNan | static_cast<std::uint32_t>(static_cast<int>(marker)));
}

std::optional<double> marker_in(double blank) {
  const auto bits = std::bit_cast<std::uint64_t>(blank);
  if (bits >> 32 != kMarkedNan >> 32) return std::nullopt;
  return static_cast<std::int32_t>(bits);
}

std::span<const std::string_view> missing_spellings() {
  static constexpr auto kSpellings = std::to_array<std::string_view>(
      {"",        "NA",      "N/A",   "n/a",    "N/a",   "NaN",    "nan",     "NAN",    "-nan",
       "null",    "NULL",    "Null",  "?",      "<NA>",  "NaT",    "\\N",     "#N/A",   "#NA",
       "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"});
  return kSpellings;
}

bool is_missing(std::string_view text) {
  return std::find(missing_spellings().begin(), missing_spellings().end(), text) !=
         missing_spellings().end();
}

bool is_placeholder(std::string_view text) {
  return text.size() <= 7 &&
         is_one_of(fold_case(text),
                   {"none", "na", "n.a.", "nan", "nil", "missing", "-", "--", "–", "—", ".", ".."});
}

std::optional<bool> parse_boolean(std::string_view text, bool initials) {
  if (text.size() > 5) return std::nullopt;
  const std::string word = fold_case(text);
  if (is_one_of(word, {"true", "yes"}) || (initials && is_one_of(word, {"t", "y"}))) return true;
  if (is_one_of(word, {"false", "no"}) || (initials && is_one_of(word, {"f", "n"}))) return false;
  return std::nullopt;
}

[[gnu::flatten]] bool parse_bare_number(std::string_view text, char decimal, double& value) {
  if (text.empty()) return false;
  // The sign is taken off here with no branch, as it cannot be predicted.
  const auto minus = static_cast<std::uint64_t>(text[0] == '-');
  const char* digits = text.data() + minus;
  const char* end = text.data() + text.size();
  const fast_float::parse_options options(fast_float::chars_format::general, decimal);
  const auto result = fast_float::from_chars_advanced(digits, end, value, options);
  value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) | minus << 63);
  return result.ec == std::errc() && result.ptr == end && *digits != '-' && std::isfinite(value);
}

std::optional<double> parse_number(std::string_view text, char decimal) {
  double value = 0;
  if (parse_bare_number(text, decimal, value)) return value;
  if (text.size() > 64 || std::none_of(text.begin(), text.end(), is_digit)) return std::nullopt;
  const std::string_view currency = currency_in(text);
  const Texts minuses = {"-", "−"};
  bool negative = text.starts_with('(') && take_suffix(text, {")"}) && take_prefix(text, {"("});
  negative = negative || take_prefix(text, minuses);
  if (!negative) take_prefix(text, {"+"});
  if (take_prefix(text, {currency})) text = trimmed(text);
  const bool percent =
      (currency.empty() || !take_suffix(text, {currency})) && take_suffix(text, {"%"});
  negative = negative || take_prefix(text, minuses) || take_suffix(text, {"-"});
  const auto digits = ungrouped(text, decimal);
  if (!digits || !parse_bare_number(*digits + (percent ? "e-2" : ""), decimal, value)) {
    return std::nullopt;
  }
  return negative ? -value : value;
}

std::optional<double> parse_any_number(std::string_view text) {
  const auto value = parse_number(text, '.');
  return value ? value : parse_number(text, ',');
}

std::string_view currency_in(std::string_view text) {
  for (const std::string_view sign : kCurrencies) {
    if (text.find(sign) != std::string_view::npos) return sign;
  }
  return "";
}

std::string category_key(std::string_view text) {
  const std::string plain = fold_width(text);
  std::size_t letters = 0;
  bool has_lower = false;
  bool has_inner_capital = false;
  bool follows_word = false;
  for (const unsigned char c : plain) {
    const bool is_lower = c >= 'a' && c <= 'z';
    const bool is_capital = c >= 'A' && c <= 'Z';
    letters += is_lower || is_capital || c >= 0xc0 ? 1 : 0;
    has_lower = has_lower || is_lower;
    has_inner_capital = has_inner_capital || (is_capital && follows_word);
    follows_word = is_lower || is_capital || is_digit(static_cast<char>(c));
  }
  const bool is_word = letters >= 5 && std::ranges::none_of(plain, is_digit);
  const bool is_code =
      letters <= 2 ? !parse_boolean(plain) : has_lower && has_inner_capital && !is_word;
  return is_code ? plain : fold_case(plain);
}

bool is_padded_code(std::string_view text) {
  return text.size() > 1 && text[0] == '0' && std::all_of(text.begin(), text.end(), is_digit);
}

std::string near_key(std::string_view text) {
  if (const auto truth = parse_boolean(text, true)) return *truth ? "1" : "0";
  // Past 15 digits, two codes could round to one number.
  const auto number = parse_any_number(fold_width(text));
  return number && std::abs(*number) < 1e15 ? fmt::format("{}", *number + 0.0) : fold_look(text);
}

bool sorts_before(const std::string& a, const std::string& b) {
  const auto key = [](const std::string& text) {
    const auto number = parse_any_number(text);
    return std::tuple(!number, number.value_or(0), fold_case(text), std::string_view(text));
  };
  return key(a) < key(b);
}

bool needs_guard(std::string_view text) {
  const std::size_t start = text.find_first_not_of("' ");
  if (start == std::string_view::npos) return false;
  if (std::string_view("=+-@\t\r\n").find(text[start]) == std::string_view::npos) return false;
  return !parse_any_number(trimmed(text));
}

std::string_view unguarded(std::string_view text) {
  return text.starts_with('\'') && needs_guard(text.substr(1)) ? text.substr(1) : text;
}

}  // namespace saltus
