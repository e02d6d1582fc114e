// What a command-line program needs from its operating system.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace saltus {

/// The arguments of `main`, in UTF-8 on every system.
std::vector<std::string> program_words(int count, char** words);
/// Makes an interrupt remove the temporary file of a write in progress, and suits the console and
/// the allocator to a short run. A library's host must not call it.
void prepare_process();
/// The columns of the terminal that standard error goes to, if it goes to one.
std::optional<std::size_t> terminal_width();
/// Runs the program `name` from the folder of this one, or of `words[0]`, with the same words, and
/// ends with its status. Returns only if there is no such program.
void hand_over_to(const std::string& name, const std::vector<std::string>& words);

}  // namespace saltus
