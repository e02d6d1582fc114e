// Errors, warnings and advice, with the options that they name held as data.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace saltus {

/// Marks an option's name, and perhaps a value for it, for use in the text of a Message.
std::string option(std::string_view name, std::string_view value = "");

/// As a string, it spells each option as a flag: "--learning-rate".
class Message : public std::string {
 public:
  Message() = default;
  /// `text` may hold the results of `option`.
  Message(std::string text);
  Message(const char* text) : Message(std::string(text)) {}

  /// The options that it names, such as "learning_rate".
  std::vector<std::string> options() const;
  /// The text with each option as another interface spells it.
  std::string spelled(const std::function<std::string(std::string_view)>& spell) const;
  /// The text with its options still marked, for use within another message.
  const std::string& marked() const { return marked_; }

 private:
  std::string marked_;
};

struct Messages : std::vector<Message> {
  using vector::vector;
  Messages(const std::vector<std::string>& texts) : vector(texts.begin(), texts.end()) {}
  operator std::vector<std::string>() const { return {begin(), end()}; }
};

}  // namespace saltus
