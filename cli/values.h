// An option's value from its text, and the placeholder that stands for it in help.
#pragma once

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>
#include <concepts>
#include <optional>
#include <string>
#include <vector>

#include "console.h"

namespace saltus::cli {

inline std::optional<double> number_in(const std::string& text) {
  double value = 0;
  const auto result = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_number = result.ec == std::errc() && result.ptr == text.data() + text.size();
  return is_number && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

inline void parse(const std::string& text, std::string& value) { value = text; }
inline void parse(const std::string& text, Names& values) { values.push_back(text); }

inline void parse(const std::string& text, bool& value) {
  value = position_of(text, spellings("no", "yes", "false", "true", "0", "1", "n", "y", "f", "t")) %
              2 ==
          1;
}

inline void parse(const std::string& text, double& value) {
  if (!number_in(text)) misuse("{} is not a number.", quote(text));
  value = *number_in(text);
}

template <std::integral T>
void parse(const std::string& text, T& value) {
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
  if (result.ec != std::errc() || result.ptr != text.data() + text.size()) {
    misuse("{} is not a whole number in range.", quote(text));
  }
}

template <Choice T>
void parse(const std::string& text, T& value) {
  value = choice_named<T>(text);
}

template <class T>
void parse(const std::string& text, std::vector<T>& values) {
  if (text.empty() || text == "none" || (text == "0" && !std::is_floating_point_v<T>)) return;
  for (const std::string& item : split(text, ',')) parse(item, values.emplace_back());
}

template <class T>
void parse(const std::string& text, std::optional<T>& value) {
  parse(text, value ? *value : value.emplace());
}

struct Hint {
  std::string placeholder;
  std::string choices{};
  bool repeats = false;
};

inline Hint hint(const std::string& /*value*/) { return {"TEXT"}; }
inline Hint hint(const Names& /*value*/) { return {"A,B", "", true}; }
inline Hint hint(double /*value*/) { return {"X"}; }

template <std::integral T>
Hint hint(T /*value*/) {
  return {"N"};
}

template <Choice T>
Hint hint(T value) {
  return {"NAME", fmt::format(": {}", fmt::join(names_of(value), ", "))};
}

template <class T>
Hint hint(const std::vector<T>& /*value*/) {
  const Hint one = hint(T{});
  return {one.placeholder + ",..", one.choices, true};
}

template <class T>
Hint hint(const std::optional<T>& /*value*/) {
  return hint(T{});
}

}  // namespace saltus::cli
