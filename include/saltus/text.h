// Formatting for programs that show Saltus's results beside their users' text.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace saltus {

/// The trimmed parts between separators.
std::vector<std::string> split(std::string_view text, char separator);
/// With control characters and stray bytes as escapes, so that a terminal cannot act on them.
std::string printable(std::string_view text);
/// Printable, shortened and in quotes.
std::string quote(std::string_view text);
/// As one printable word of a shell command.
std::string shell_word(std::string_view text);
/// Breaks lines at spaces, and starts each later one with `indent`.
std::string wrap(const std::string& text, std::size_t width = 96, const std::string& indent = "");
/// Four significant digits, or a dash for nothing.
std::string figure(std::optional<double> value);

}  // namespace saltus
