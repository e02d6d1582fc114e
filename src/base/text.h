// Unicode forms, and users' text made fit for messages.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace saltus {

/// The text in Unicode form C, or nothing if it is not UTF-8.
std::optional<std::string> composed(std::string_view text);
std::string fold_case(std::string_view text);
/// Also makes no-break spaces and full-width characters plain, but not the likes of ² or №.
std::string fold_look(std::string_view text);
/// Without the spaces, tabs, line breaks and no-break spaces at either end.
std::string_view trimmed(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);

inline void append(std::vector<std::string>& texts, const std::vector<std::string>& more) {
  texts.insert(texts.end(), more.begin(), more.end());
}

/// With control characters and stray bytes as escapes, so that a terminal cannot act on them.
std::string printable(std::string_view text);
/// The terminal columns that printable text takes.
std::size_t display_width(std::string_view text);
/// Printable, shortened and in quotes.
std::string quote(std::string_view text);
/// The first few, each quoted.
std::string quote_some(const std::vector<std::string>& texts, std::size_t most = 8);
/// As one printable word of a shell command.
std::string shell_word(std::string_view text);
/// "2,401"
std::string grouped(std::size_t count);
/// "1 row", "2,401 rows"
std::string counted(std::size_t count, std::string_view noun);

}  // namespace saltus
