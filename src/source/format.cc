// Telling a file's format by its first bytes.
#include "source/format.h"

#include <algorithm>
#include <array>

#include "source/text_source.h"

namespace saltus {

Format format_by_start(std::string_view start) {
  using namespace std::string_view_literals;
  constexpr std::array kSignatures{std::pair("PAR1\x15"sv, Format::parquet),
                                   std::pair("ARROW1\0\0"sv, Format::arrow),
                                   std::pair("\xff\xff\xff\xff"sv, Format::arrow),
                                   std::pair("\xd0\xcf\x11\xe0"sv, Format::xls),
                                   std::pair("PK\3\4"sv, Format::zip),
                                   std::pair("PK\5\6"sv, Format::zip),
                                   std::pair("\x28\xb5\x2f\xfd"sv, Format::zstd)};
  for (const auto& [signature, format] : kSignatures) {
    if (start.starts_with(signature)) return format;
  }
  start.remove_prefix(start.starts_with("\ufeff") ? 3 : 0);
  // JSON under a comment or a code fence is not valid, but it is no CSV either.
  while (start.starts_with('#') || start.starts_with("//") || start.starts_with("```"))
    start.remove_prefix(std::min(start.find('\n'), start.size() - 1) + 1);
  std::string text(start.substr(0, 200));
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; });
  const bool is_json = text.starts_with("{\"") || text.starts_with("[{") || text.starts_with("[[");
  return is_json ? Format::json : Format::text;
}

Format format_of(const std::filesystem::path& path) {
  std::error_code absent;
  if (std::filesystem::is_directory(path, absent)) return Format::parquet;
  if (path == "-" || !std::filesystem::is_regular_file(path, absent)) return Format::text;
  std::string start;
  TextSource(path, "").read(start);
  return format_by_start(start);
}

}  // namespace saltus
