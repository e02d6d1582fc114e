#include "base/files.h"

#include <atomic>
#include <charconv>
#include <cstdio>
#include <fstream>
#include <memory>
#include <random>
#include <utility>

#include "base/fail.h"
#include "base/system.h"

namespace saltus {
namespace {

namespace fs = std::filesystem;

std::atomic<const fs::path::value_type*> pending = nullptr;

std::string unique_name() {
  return fmt::format(".saltus-{:x}{:x}", std::random_device()(), std::random_device()());
}

// The open descriptor that a path stands for, or -1. Opening the path anew would lose its offset.
int descriptor_named(const fs::path& path) {
  if (path == "-" || path == "/dev/stdout") return 1;
  if (path == "/dev/stderr") return 2;
  const std::string name = path.filename().string();
  int number = -1;
  if (path.parent_path() == "/dev/fd" || path.parent_path() == "/proc/self/fd")
    std::from_chars(name.data(), name.data() + name.size(), number);
  return number;
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return descriptor_named(path) >= 0 || fs::is_other(path, ignored);
}

// Writing through a link changes the file that it names, even one that is not there yet.
fs::path behind_links(fs::path path) {
  std::error_code error;
  for (int depth = 0; depth < 40 && fs::is_symlink(path, error); ++depth) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

[[noreturn]] void fail_on_scratch(const fs::path& folder, int code) {
  throw FileError(fmt::format("cannot keep a copy of the rows in {}: {}. Make room there, or set "
                              "TMPDIR to another folder.",
                              printable(folder.string()), std::generic_category().message(code)),
                  code);
}

}  // namespace

ScratchFile::ScratchFile(std::size_t bytes)
    : folder_(fs::temp_directory_path()),
      path_(folder_ / unique_name()),
      descriptor_(os::create_scratch(path_, bytes)) {
  if (descriptor_ < 0) fail_on_scratch(folder_, errno);
}

ScratchFile::~ScratchFile() { os::close(descriptor_); }

void ScratchFile::write(std::size_t offset, std::string_view bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const std::ptrdiff_t count = os::write_at(descriptor_, offset + done, bytes.substr(done));
    if (count < 0 && errno != EINTR) fail_on_scratch(folder_, errno);
    done += std::max<std::ptrdiff_t>(count, 0);
  }
}

void ScratchFile::read(std::size_t offset, std::span<char> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const std::ptrdiff_t count = os::read_at(descriptor_, offset + done, bytes.subspan(done));
    if (count == 0 || (count < 0 && errno != EINTR))
      fail_on_scratch(folder_, count == 0 ? EIO : errno);
    done += std::max<std::ptrdiff_t>(count, 0);
  }
}

OutputFile::OutputFile(const fs::path& path) : name_(path == "-" ? "standard output" : path) {
  if (descriptor_named(path) >= 0) {
    descriptor_ = os::duplicate(descriptor_named(path));
  } else if (is_stream(path)) {
    descriptor_ = os::open_to_write(path);
  } else {
    destination_ = behind_links(path);
    std::error_code absent;
    const fs::file_status old = fs::status(destination_, absent);
    if (fs::is_directory(old)) fail_on_file("write", name_, EISDIR);
    if (fs::exists(old) && !os::may_write(destination_)) fail_on_file("write", name_);
    temporary_ = destination_.parent_path() / unique_name();
    descriptor_ =
        os::create(temporary_, fs::exists(old) ? std::optional(old.permissions()) : std::nullopt);
    if (descriptor_ >= 0) pending = temporary_.c_str();
  }
  if (descriptor_ < 0) fail_on_file("write", name_);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) os::close(descriptor_);
  if (temporary_.empty()) return;
  os::remove(temporary_.c_str());
  pending = nullptr;
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::ptrdiff_t written = os::write(descriptor_, bytes);
    if (written < 0 && errno != EINTR) fail_on_file("write", name_);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::commit() {
  if (temporary_.empty()) return;
  if (!os::sync_and_close(std::exchange(descriptor_, -1))) fail_on_file("write", name_);
  std::error_code error;
  fs::rename(temporary_, destination_, error);
  if (error) fail_on_file("write", name_, error.default_error_condition().value());
  pending = nullptr;
  temporary_.clear();
  os::sync_folder(destination_.parent_path());
}

bool OutputFile::is_terminal() const { return os::is_terminal(descriptor_); }

void discard_unfinished_file() {
  if (const auto* path = pending.load()) os::remove(path);
}

void write_file(const fs::path& path,
                const std::function<void(const std::function<void(std::string_view)>&)>& fill) {
  OutputFile file(path);
  fill([&](std::string_view bytes) { file.write(bytes); });
  file.commit();
}

void write_file(const fs::path& path, std::string_view bytes) {
  write_file(path, [&](const auto& write) { write(bytes); });
}

void check_writable(const fs::path& path) {
  if (!is_stream(path)) const OutputFile probe(path);
}

std::string start_of_file(const fs::path& path, std::size_t bytes) {
  std::string start(bytes, '\0');
  start.resize(
      is_stream(path)
          ? 0
          : std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  return start;
}

void check_distinct(const fs::path& output, const fs::path& input) {
  if (output.empty() || input.empty() || is_stream(output)) return;
  std::error_code ignored;
  const auto resolved = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(behind_links(path)), ignored);
  };
  if (fs::equivalent(output, input == "-" ? "/dev/stdin" : input, ignored) ||
      resolved(output) == resolved(input)) {
    misuse("writing {} would replace a file that this command needs. Choose another name.",
           printable(output.string()));
  }
}

InputFile open_input(const fs::path& path, const fs::path& name) {
  const int descriptor = path == "-" ? os::duplicate(0) : os::open_to_read(path);
  InputFile file(descriptor < 0 ? nullptr : fdopen(descriptor, "rb"), &std::fclose);
  if (!file) fail_on_file("read", name);
  return file;
}

std::string read_file(const fs::path& path, std::size_t limit) {
  const InputFile file = open_input(path, path);
  std::error_code unknown;
  const std::uintmax_t size =
      path != "-" && fs::is_regular_file(path, unknown) ? fs::file_size(path) : 0;
  std::string bytes;
  // A pipe has no size, so it is read in growing pieces.
  for (std::size_t wanted = size + 1; std::feof(file.get()) == 0; wanted *= 2) {
    if (std::max<std::uintmax_t>(size, bytes.size()) > limit) {
      fail("{} is larger than the limit of {}.", printable(path.string()), counted(limit, "byte"));
    }
    const std::size_t had = bytes.size();
    bytes.resize(std::min(wanted, limit + 1));
    bytes.resize(had + std::fread(&bytes[had], 1, bytes.size() - had, file.get()));
    if (std::ferror(file.get()) != 0) fail_on_file("read", path);
  }
  return bytes;
}

}  // namespace saltus
