#include "base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <charconv>
#include <cstdio>
#include <fstream>
#include <memory>
#include <random>
#include <utility>

#include "base/fail.h"

namespace saltus {
namespace {

namespace fs = std::filesystem;

std::atomic<const char*> pending = nullptr;

// The open descriptor that a path stands for, or -1. Opening the path anew would lose its offset.
int descriptor_named(const fs::path& path) {
  if (path == "-" || path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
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

ScratchFile::ScratchFile(std::size_t bytes) : folder_(fs::temp_directory_path()) {
  std::string name = folder_ / "saltus-XXXXXX";
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) fail_on_scratch(folder_, errno);
  unlink(name.c_str());
  const int code = bytes > 0 ? posix_fallocate(descriptor_, 0, static_cast<off_t>(bytes)) : 0;
  if (code == 0) return;
  close(descriptor_);
  fail_on_scratch(folder_, code);
}

ScratchFile::~ScratchFile() { close(descriptor_); }

void ScratchFile::write(std::size_t offset, std::string_view bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno != EINTR) fail_on_scratch(folder_, errno);
    done += std::max<ssize_t>(count, 0);
  }
}

void ScratchFile::read(std::size_t offset, std::span<char> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        pread(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count == 0 || (count < 0 && errno != EINTR))
      fail_on_scratch(folder_, count == 0 ? EIO : errno);
    done += std::max<ssize_t>(count, 0);
  }
}

fs::path ScratchFile::path() const { return fmt::format("/dev/fd/{}", descriptor_); }

OutputFile::OutputFile(const fs::path& path) : name_(path == "-" ? "standard output" : path) {
  if (descriptor_named(path) >= 0) {
    descriptor_ = dup(descriptor_named(path));
  } else if (is_stream(path)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    destination_ = behind_links(path);
    struct stat old = {};
    const bool replaces = stat(destination_.c_str(), &old) == 0;
    if (replaces && S_ISDIR(old.st_mode)) fail_on_file("write", name_, EISDIR);
    if (replaces && access(destination_.c_str(), W_OK) != 0) fail_on_file("write", name_);
    temporary_ = destination_.parent_path() / fmt::format(".saltus-{:x}", std::random_device()());
    const mode_t mode = replaces ? old.st_mode & 0777 : 0666;
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor_ >= 0 && replaces) fchmod(descriptor_, mode);  // undoes the umask
    if (descriptor_ >= 0) pending = temporary_.c_str();
  }
  if (descriptor_ < 0) fail_on_file("write", name_);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (temporary_.empty()) return;
  unlink(temporary_.c_str());
  pending = nullptr;
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_on_file("write", name_);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::commit() {
  if (temporary_.empty()) return;
  if (fsync(descriptor_) != 0 || close(std::exchange(descriptor_, -1)) != 0 ||
      std::rename(temporary_.c_str(), destination_.c_str()) != 0) {
    fail_on_file("write", name_);
  }
  pending = nullptr;
  temporary_.clear();
  // The new name outlasts a power cut only once its folder is synced. Not every file system can.
  if (const int folder = open((destination_.parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC);
      folder >= 0) {
    fsync(folder);
    close(folder);
  }
}

bool OutputFile::is_terminal() const { return isatty(descriptor_) != 0; }

void discard_unfinished_file() {
  if (const char* path = pending) unlink(path);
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

std::string read_file(const fs::path& path, std::size_t limit) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(
      std::fopen(path == "-" ? "/dev/stdin" : path.c_str(), "rbe"), &std::fclose);
  struct stat status = {};
  if (!file || fstat(fileno(file.get()), &status) != 0) fail_on_file("read", path);
  std::string bytes;
  // A pipe has no size, so it is read in growing pieces.
  for (std::size_t wanted = status.st_size + 1; std::feof(file.get()) == 0; wanted *= 2) {
    if (std::max<std::size_t>(status.st_size, bytes.size()) > limit) {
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
