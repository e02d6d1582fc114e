#include "export/c_text.h"

#include <fmt/format.h>

#include <cmath>

namespace saltus::c {
namespace {

// The keywords of C and C++, and the lower-case macros of common compilers and headers.
constexpr std::string_view kReserved =
    " alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char "
    "char8_t char16_t char32_t class co_await co_return co_yield compl complex concept const "
    "const_cast consteval constexpr constinit continue decltype default delete do double "
    "dynamic_cast else enum errno explicit export extern false far float for friend goto i386 "
    "if imaginary inline int interface linux long math_errhandling mips mutable namespace "
    "near new noexcept noreturn not not_eq nullptr operator or or_eq private protected public "
    "register reinterpret_cast requires restrict return short signed sizeof static "
    "static_assert static_cast stderr stdin stdout struct sun switch template this "
    "thread_local throw true try typedef typeid typename typeof typeof_unqual union unix "
    "unsigned using virtual void volatile wchar_t while xor xor_eq ";

std::string with_point(std::string digits) {
  return digits.find_first_of(".e") == std::string::npos ? digits += ".0" : digits;
}

}  // namespace

std::string Identifiers::claim(std::string_view wish) {
  constexpr std::size_t kLongest = 100;
  std::string name;
  for (const char c : wish.substr(0, kLongest)) {
    if (c >= 'A' && c <= 'Z') {
      name += static_cast<char>(c - 'A' + 'a');
    } else if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  if (name.empty() || name[0] <= '9') name.insert(0, "x");
  if (kReserved.find(' ' + name + ' ') != std::string_view::npos) name += "_value";
  std::string unique = name;
  for (std::size_t copy = 2; !taken_.insert(unique).second; ++copy)
    unique = fmt::format("{}_{}", name, copy);
  return unique;
}

std::string literal(std::string_view text) {
  std::string result = "\"";
  for (const unsigned char c : text) {
    const bool is_plain =
        c >= ' ' && c < 0x7f && c != '"' && c != '\\' && c != '?';  // ?? begins a trigraph
    result += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return result + '"';
}

std::string literal(float value) { return with_point(fmt::format("{}", value)) + 'f'; }
std::string literal(double value) {
  return std::isnan(value) ? "NAN" : with_point(fmt::format("{}", value));
}

std::string braced(std::span<const std::string> items) {
  std::string text = "{";
  std::size_t line_start = 0;
  for (const std::string& item : items) {
    const bool is_first = &item == items.data();
    if (!is_first) text += ',';
    if (is_first ? items.size() > 4 : text.size() - line_start + item.size() > 98) {
      line_start = text.size();
      text += "\n    ";
    } else if (!is_first) {
      text += ' ';
    }
    text += item;
  }
  return text + '}';
}

}  // namespace saltus::c
