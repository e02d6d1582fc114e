// An option's value from its text, and the placeholder that stands for it in help.
#pragma once

#include <fmt/format.h>

#include <charconv>
#include <concepts>
#include <optional>
#include <string>
#include <vector>

#include "base/fail.h"
#include "saltus/table.h"
#include "table/cells.h"

namespace saltus::cli {

inline void parse(const std::string& text, std::string& value) { value = text; }
inline void parse(const std::string& text, Names& values) { values.push_back(text); }

inline void parse(const std::string& text, bool& value) {
  const std::string key = near_key(text);
  if (key != "0" && key != "1") misuse("{} is not yes or no.", quote(text));
  value = key == "1";
}

inline void parse(const std::string& text, double& value) {
  if (!parse_bare_number(text, '.', value)) misuse("{} is not a number.", quote(text));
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
  if (text.empty() || text == "none" || text == "0") return;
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
