#include "saltus/message.h"

#include <algorithm>

namespace saltus {
namespace {

// Users' text cannot forge these, as `printable` escapes control characters.
constexpr char kOpen = '\x01';
constexpr char kClose = '\x02';

}  // namespace

std::string option(std::string_view name, std::string_view value) {
  return kOpen + std::string(name) + kClose + (value.empty() ? "" : " ") + std::string(value);
}

Message::Message(std::string text) : marked_(std::move(text)) {
  assign(spelled([](std::string_view name) {
    std::string flag = "--" + std::string(name);
    std::ranges::replace(flag, '_', '-');
    return flag;
  }));
}

std::vector<std::string> Message::options() const {
  std::vector<std::string> names;
  spelled([&](std::string_view name) { return names.emplace_back(name); });
  return names;
}

std::string Message::spelled(const std::function<std::string(std::string_view)>& spell) const {
  std::string text;
  for (std::string_view rest = marked_;;) {
    const std::size_t open = rest.find(kOpen);
    const std::size_t close = rest.find(kClose, open);
    if (close == npos) return text.append(rest);
    text.append(rest.substr(0, open)).append(spell(rest.substr(open + 1, close - open - 1)));
    rest.remove_prefix(close + 1);
  }
}

}  // namespace saltus
