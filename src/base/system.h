// The calls that differ between operating systems. system_posix.cc and system_windows.cc each
// define them, and the functions of saltus/process.h. A call that fails gives -1 or false, and sets
// errno.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>

namespace saltus::os {

// Files are descriptors, in binary mode, that child processes do not inherit.

int open_to_read(const std::filesystem::path& path);
/// Of a device or a pipe.
int open_to_write(const std::filesystem::path& path);
/// Fails if the file is there. Without `permissions` it has the usual ones.
int create(const std::filesystem::path& path, std::optional<std::filesystem::perms> permissions);
int duplicate(int descriptor);
void close(int descriptor);
/// Closes a file once its bytes are on the disk.
bool sync_and_close(int descriptor);
/// So that a new name in it outlasts a power cut, where the file system allows.
void sync_folder(const std::filesystem::path& folder);
/// Safe in a signal handler.
void remove(const std::filesystem::path::value_type* path);
bool may_write(const std::filesystem::path& path);
bool is_terminal(int descriptor);

/// Makes a file at `path` that goes however the program ends, with room for so many bytes. Sets
/// `path` to the one by which this process can open it again.
int create_scratch(std::filesystem::path& path, std::size_t bytes);

/// These three give the count of bytes done, which may be short.
std::ptrdiff_t write(int descriptor, std::span<const char> bytes);
std::ptrdiff_t write_at(int descriptor, std::size_t offset, std::span<const char> bytes);
std::ptrdiff_t read_at(int descriptor, std::size_t offset, std::span<char> bytes);

/// That this process may run on.
std::size_t cores();
/// The bytes that the machine and the process's own limits allow.
std::size_t memory();
/// For memory that is not yet touched. The system may decline.
void ask_for_huge_pages(void* memory, std::size_t bytes);

}  // namespace saltus::os
