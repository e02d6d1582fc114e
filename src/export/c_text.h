// Users' names, text and numbers as C source.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace saltus::c {

/// Hands out identifiers that are valid in C and C++, and differ from each other.
class Identifiers {
 public:
  std::string claim(std::string_view wish);

 private:
  std::set<std::string> taken_;
};

std::string literal(std::string_view text);
std::string literal(float value);
std::string literal(double value);

/// "{a, b, c}", in lines of about 100 columns.
std::string braced(std::span<const std::string> items);

template <class Items>
std::string braced_literals(const Items& items) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const auto& item : items) texts.push_back(literal(item));
  return braced(texts);
}

}  // namespace saltus::c
