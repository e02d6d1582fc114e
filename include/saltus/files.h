// Writing a program's own results as safely as Saltus writes models.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace saltus {

/// Replaces the file whole, or not at all. "-" is standard output.
void write_file(const std::filesystem::path& path, std::string_view bytes);
/// The same, with the bytes that `fill` passes to its argument.
void write_file(const std::filesystem::path& path,
                const std::function<void(const std::function<void(std::string_view)>&)>& fill);
/// Throws now what writing `path` would throw later, so that no long job is lost to a typo.
void check_writable(const std::filesystem::path& path);
/// The first bytes of the file that writing `path` would replace; empty if there is none.
std::string start_of_file(const std::filesystem::path& path, std::size_t bytes);
/// Throws if writing `output` would destroy `input`, under any name.
void check_distinct(const std::filesystem::path& output, const std::filesystem::path& input);
/// Removes the temporary file of a write in progress. It is for the signal handler of a program
/// that writes from one thread.
void discard_unfinished_file();

}  // namespace saltus
