// Unicode forms, and users' text made fit for messages.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "saltus/text.h"

namespace saltus {

/// The text in Unicode form C, or nothing if it is not UTF-8.
std::optional<std::string> composed(std::string_view text);
std::string fold_case(std::string_view text);
/// Makes full-width characters plain, but not the likes of ² or №, and any run of spaces one space.
std::string fold_width(std::string_view text);
inline std::string fold_look(std::string_view text) { return fold_case(fold_width(text)); }
/// Without the spaces, tabs, line breaks and no-break spaces at either end.
std::string_view trimmed(std::string_view text);
template <class Items, class More>
void append(Items& texts, const More& more) {
  texts.insert(texts.end(), more.begin(), more.end());
}

/// The terminal columns that printable text takes.
std::size_t display_width(std::string_view text);
/// The first few, each quoted.
std::string quote_some(const std::vector<std::string>& texts, std::size_t most = 8);
/// "2,401"
std::string grouped(std::size_t count);
/// "1 row", "2,401 rows"
std::string counted(std::size_t count, std::string_view noun);

}  // namespace saltus
