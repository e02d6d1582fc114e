#include "table/quantity.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "table/cells.h"

namespace saltus {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr auto npos = std::string_view::npos;

bool is_letter(unsigned char c) { return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c >= 0x80; }

// At most two short words, with no digit but that of m2. Case is kept where it matters, as in mW.
std::optional<std::string> unit_named(std::string_view text) {
  const std::size_t digit = text.find_first_of(kDigits);
  if (text.size() > 16 || std::ranges::count(text, ' ') > 1 ||
      (digit != npos && digit + 1 < text.size()) ||
      (digit != npos && text[digit] != '2' && text[digit] != '3') ||
      !(is_letter(text[0]) || text[0] == '/' || text[0] == '"' || text[0] == '\'')) {
    return std::nullopt;
  }
  std::string unit = text.size() == 2 && text[1] >= 'A' && text[1] <= 'Z' && text[0] == 'm'
                         ? std::string(text)
                         : fold_look(text);
  std::erase(unit, '.');
  if (unit.size() > 2 && unit.ends_with('s') && !unit.ends_with("/s")) unit.pop_back();
  return unit;
}

std::optional<Quantity> parse_single(std::string_view text, char decimal) {
  if (const auto value = parse_number(text, decimal))
    return Quantity{*value, std::string(currency_in(text))};
  // "<1 year" is less than "1 year", so the sign is part of its unit.
  const std::string_view bound = text.substr(0, text.find_first_not_of("<>="));
  text = trimmed(text.substr(bound.size() + (text.starts_with('~') ? 1 : 0)));
  const std::size_t first = text.find_first_of(kDigits);
  if (first == npos) return std::nullopt;
  const auto is_unit = [](char c) {
    return static_cast<unsigned char>(c) < 0x80 && (is_letter(c) || c == '/');
  };
  const std::string_view digits(text.begin(),
                                std::find_if(text.begin() + first, text.end(), is_unit));
  const std::size_t end = digits.find_last_of(kDigits) + 1;
  const auto value = parse_number(text.substr(0, end), decimal);
  if (!value || is_padded_code(text.substr(0, end))) return std::nullopt;

  Quantity result{*value, std::string(bound).append(currency_in(text.substr(0, end)))};
  std::string_view rest = trimmed(text.substr(end));
  static const std::map<std::string_view, double> kMagnitudes{
      {"k", 1e3},  {"K", 1e3},       {"M", 1e6},      {"B", 1e9},
      {"bn", 1e9}, {"million", 1e6}, {"billion", 1e9}};
  if (const auto found = kMagnitudes.find(rest.substr(0, rest.find_first_of("+ ")));
      found != kMagnitudes.end()) {
    result.value *= found->second;
    rest = trimmed(rest.substr(found->first.size()));
  }
  if (rest.starts_with('+')) rest = trimmed(rest.substr(1));
  const auto unit = rest.empty() ? "" : unit_named(rest);
  return unit ? std::optional(Quantity{result.value, result.unit + *unit}) : std::nullopt;
}

// "735-739", "10 to 20 km", "$40k - $50k". The first must be the lower, which a score need not be.
std::optional<Quantity> parse_range(std::string_view text, char decimal) {
  for (const std::string_view dash : {" to ", "–", "-"}) {
    const std::size_t at = text.find(dash, 1);
    if (at == npos) continue;
    const std::string_view second = trimmed(text.substr(at + dash.size()));
    auto low = parse_single(trimmed(text.substr(0, at)), decimal);
    const auto high = parse_single(second, decimal);
    if (!low || !high || is_padded_code(second) ||
        (!low->unit.empty() && !high->unit.empty() && low->unit != high->unit))
      break;
    // In "10-20k" and "10-20%", the last sign is for both.
    const auto digits = parse_number(second.substr(0, second.find_last_of(kDigits) + 1), decimal);
    const bool is_bare = kDigits.find(trimmed(text.substr(0, at)).back()) != npos;
    if (is_bare && digits > low->value) low->value *= high->value / *digits;
    if (low->value < high->value)
      return Quantity{low->value / 2 + high->value / 2, std::max(low->unit, high->unit)};
  }
  return std::nullopt;
}

// "31:05:10" or "5:10.5", in its last field's unit.
std::optional<double> parse_clock(std::string_view text) {
  const std::vector<std::string> fields = split(text, ':');
  double total = 0;
  for (const std::string& field : fields) {
    double value = 0;
    const bool is_first = &field == fields.data();
    if (!parse_bare_number(field, '.', value) || field[0] == '-' ||
        (!is_first && (value >= 60 || field.size() < 2)))
      return std::nullopt;
    total = 60 * total + value;
  }
  return fields.size() == 2 || fields.size() == 3 ? std::optional(total) : std::nullopt;
}

// As pandas writes a negative duration, only the days have the sign: "-1 days +23:00:00".
std::optional<Quantity> parse_duration(std::string_view text, char decimal) {
  if (const auto clock = text.starts_with('-') ? parse_clock(text.substr(1)) : std::nullopt)
    return Quantity{-*clock, "s"};
  double total = 0;
  while (!text.empty()) {
    if (const auto clock = parse_clock(text)) return Quantity{total + *clock, "s"};
    const std::size_t unit = std::ranges::find_if(text, is_letter) - text.begin();
    const std::size_t end = std::min(text.find_first_of("0123456789,+", unit), text.size());
    const auto count = parse_number(trimmed(text.substr(0, unit)), decimal);
    const double seconds =
        unit < end ? seconds_in(unit_named(trimmed(text.substr(unit, end - unit))).value_or(""))
                   : 0;
    if (!count || seconds == 0) return std::nullopt;
    total += *count * seconds;
    text.remove_prefix(std::min(text.find_first_not_of(", +", end), text.size()));
  }
  return Quantity{total, "s"};
}

}  // namespace

double seconds_in(std::string_view unit) {
  static const std::map<std::string_view, double> kSeconds{
      {"ms", 1e-3}, {"s", 1},       {"sec", 1},       {"second", 1},      {"m", 60},
      {"min", 60},  {"minute", 60}, {"h", 3600},      {"hr", 3600},       {"hour", 3600},
      {"d", 86400}, {"day", 86400}, {"week", 604800}, {"month", 2629746}, {"year", 31556952}};
  const auto found = kSeconds.find(unit);
  return found != kSeconds.end() ? found->second : 0;
}

std::optional<Quantity> parse_quantity(std::string_view text, char decimal) {
  // Full-width digits and signs begin with these bytes.
  if (const std::string narrow = text.find("\xef\xbc") == npos ? "" : fold_width(text);
      !narrow.empty() && narrow != text)
    return parse_quantity(narrow, decimal);
  const bool is_word =
      !text.empty() && is_letter(text[0]) && static_cast<unsigned char>(text[0]) < 0x80;
  if (is_word || text.size() > 64 || text.find_first_of(kDigits) == npos) return std::nullopt;
  for (const auto parse : {parse_single, parse_range, parse_duration}) {
    if (auto quantity = parse(text, decimal); quantity && std::isfinite(quantity->value))
      return quantity;
  }
  return std::nullopt;
}

}  // namespace saltus
