// Files that are written whole or not at all.
#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "saltus/files.h"

namespace saltus {

/// Bytes go to a temporary file beside `path`, which replaces it on `commit`. Standard output
/// ("-"), devices and pipes are written directly.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  void commit();
  bool is_terminal() const;

 private:
  std::filesystem::path name_;  // as the user gave it
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
};

/// Space in the temporary folder. The file has no name, so it goes however the program ends.
class ScratchFile {
 public:
  /// Throws at once if there is no room for so many bytes.
  explicit ScratchFile(std::size_t bytes = 0);
  ~ScratchFile();
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;

  void write(std::size_t offset, std::string_view bytes);
  void read(std::size_t offset, std::span<char> bytes) const;
  /// By which this process can open it again.
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path folder_, path_;
  int descriptor_ = -1;
};

using InputFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// "-" is standard input. `name` is for the error.
InputFile open_input(const std::filesystem::path& path, const std::filesystem::path& name);

/// Refuses a file of more than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

}  // namespace saltus
