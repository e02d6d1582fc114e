#include "base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "base/fail.h"
#include "saltus/choices.h"

namespace saltus {
namespace {

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

std::optional<std::string> mapped(std::string_view text, int options,
                                  utf8proc_custom_func first = nullptr) {
  utf8proc_uint8_t* result = nullptr;
  const auto size = utf8proc_map_custom(bytes_of(text), std::ssize(text), &result,
                                        static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE),
                                        first, nullptr);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(result, &std::free);
  if (size < 0) return std::nullopt;
  return std::string(result, result + size);
}

utf8proc_int32_t plain(utf8proc_int32_t point, void* /*context*/) {
  if (utf8proc_category(point) == UTF8PROC_CATEGORY_ZS) return ' ';
  return point >= 0xff01 && point <= 0xff5e ? point - 0xff01 + '!' : point;  // full-width ASCII
}

bool controls_terminal(utf8proc_int32_t point) {
  const bool reorders =
      (point >= 0x202a && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
  return reorders || utf8proc_category(point) == UTF8PROC_CATEGORY_CC;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

}  // namespace

std::optional<std::string> composed(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  return mapped(text, UTF8PROC_COMPOSE);
}

std::string fold_case(std::string_view text) {
  std::string result(text);
  if (!is_ascii(text)) return mapped(text, UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD).value_or(result);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c + ' ') : c;
  return result;
}

std::string fold_width(std::string_view text) {
  std::string result(text);
  if (!is_ascii(text)) result = trimmed(mapped(text, UTF8PROC_COMPOSE, plain).value_or(result));
  std::ranges::replace(result, '\t', ' ');
  result.erase(std::unique(result.begin(), result.end(),
                           [](char a, char b) { return a == ' ' && b == ' '; }),
               result.end());
  return result;
}

std::string_view trimmed(std::string_view text) {
  const auto is_ink = [](char c) { return c > ' ' && c < 0x7f; };
  if (!text.empty() && is_ink(text.front()) && is_ink(text.back())) return text;
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\r", "\n", "\u00a0"}) {
      while (text.starts_with(space)) text.remove_prefix(space.size());
      while (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(trimmed(text.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    utf8proc_int32_t point = 0;
    const auto size = utf8proc_iterate(bytes_of(text), std::ssize(text), &point);
    const std::string_view character = text.substr(0, size < 0 ? 1 : size);
    if (size < 0 || controls_terminal(point)) {
      for (const unsigned char byte : character) result += fmt::format("\\x{:02x}", byte);
    } else {
      result += character;
    }
    text.remove_prefix(character.size());
  }
  return result;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  for (utf8proc_int32_t point = 0; !text.empty(); width += utf8proc_charwidth(point)) {
    const auto size = utf8proc_iterate(bytes_of(text), std::ssize(text), &point);
    if (size < 0) return width + text.size();
    text.remove_prefix(size);
  }
  return width;
}

std::string quote(std::string_view text) {
  std::size_t size = std::min<std::size_t>(text.size(), 80);
  while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) --size;
  return fmt::format("'{}{}'", printable(text.substr(0, size)), size < text.size() ? "…" : "");
}

std::string quote_some(const std::vector<std::string>& texts, std::size_t most) {
  std::string result;
  for (std::size_t i = 0; i < std::min(most, texts.size()); ++i) {
    result += (i == 0 ? "" : ", ") + quote(texts[i]);
  }
  if (texts.size() > most) result += fmt::format(" and {} more", grouped(texts.size() - most));
  return result;
}

std::string shell_word(std::string_view text) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:=%@";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string_view::npos) {
    return std::string(text);
  }
  std::string word = "'";
  for (const char c : printable(text)) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

std::string grouped(std::size_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string counted(std::size_t count, std::string_view noun) {
  const std::string_view plural = noun.ends_with('s') ? "es" : "s";
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : plural);
}

std::size_t position_of(std::string_view name, std::span<const std::string_view> names) {
  std::string wanted = fold_case(name);
  std::replace(wanted.begin(), wanted.end(), '-', '_');
  const auto found = std::find(names.begin(), names.end(), wanted);
  if (found == names.end()) misuse("{} is not one of {}.", quote(name), fmt::join(names, ", "));
  return found - names.begin();
}

}  // namespace saltus
