// What one cell's text means.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace saltus {

/// The usual spellings of a missing value, in any column.
std::span<const std::string_view> missing_spellings();
bool is_missing(std::string_view text);
/// The spellings that mean missing only among numbers or dates, as "None" may be a category.
bool is_placeholder(std::string_view text);
/// The NaN that stands for a number which the user calls missing. A whole number is kept in the
/// NaN's payload, because it is still a label if its column turns out to be a class target.
double marked_blank(double marker);
std::optional<double> marker_in(double blank);

/// "true", "No" and the like; with `initials`, also "T" and "n".
std::optional<bool> parse_boolean(std::string_view text, bool initials = false);

/// A finite number as programs write it, and nothing else.
bool parse_bare_number(std::string_view text, char decimal, double& value);
/// Also as people write it: +5, 1,234.5, $12, 7%, (3), 3-.
std::optional<double> parse_number(std::string_view text, char decimal);
/// With either decimal mark, the point first.
std::optional<double> parse_any_number(std::string_view text);
/// The sign of a currency in the text, or nothing.
std::string_view currency_in(std::string_view text);

/// "007"
bool is_padded_code(std::string_view text);

/// Spellings with the same key are near matches: "Oslo" and "OSLO", "1.0", "1" and "true".
std::string near_key(std::string_view text);
/// Spellings with the same key are one category in training. Letter case, width and spaces do not
/// count, but case does in a short code or a unit, such as mW and MW.
std::string category_key(std::string_view text);

/// The order of labels and categories: numbers by value, false before true, then the alphabet.
bool sorts_before(const std::string& a, const std::string& b);

/// Whether a spreadsheet would run the text, or the text could be taken for a guarded one. A '
/// before it is the guard.
bool needs_guard(std::string_view text);
std::string_view unguarded(std::string_view text);

}  // namespace saltus
