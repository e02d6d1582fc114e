// Throwing errors with formatted messages.
#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/text.h"
#include "saltus/error.h"

namespace saltus {

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void misuse(fmt::format_string<Args...> format, Args&&... args) {
  throw UsageError(fmt::format(format, std::forward<Args>(args)...));
}

[[noreturn]] inline void fail_on_file(std::string_view verb, const std::filesystem::path& path,
                                      int code = errno) {
  throw FileError(fmt::format("cannot {} {}: {}.", verb, printable(path.string()),
                              std::generic_category().message(code)),
                  code);
}

}  // namespace saltus
