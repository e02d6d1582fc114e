// Linux, macOS and WebAssembly.
#include <fcntl.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <string>
#include <thread>
#include <utility>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/system.h"
#include "saltus/files.h"
#include "saltus/process.h"

namespace saltus::os {

int open_to_read(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor >= 0) lseek(descriptor, 0, SEEK_SET);  // on macOS, /dev/fd shares an offset
  return descriptor;
}

int open_to_write(const std::filesystem::path& path) {
  return open(path.c_str(), O_WRONLY | O_CLOEXEC);
}

int create(const std::filesystem::path& path, std::optional<std::filesystem::perms> permissions) {
  const mode_t mode = permissions ? static_cast<mode_t>(*permissions) & 0777 : 0666;
  const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor >= 0 && permissions) fchmod(descriptor, mode);  // undoes the umask
  return descriptor;
}

int duplicate(int descriptor) { return fcntl(descriptor, F_DUPFD_CLOEXEC, 0); }
void close(int descriptor) { ::close(descriptor); }

bool sync_and_close(int descriptor) {
  const bool is_synced = fsync(descriptor) == 0;
  return ::close(descriptor) == 0 && is_synced;
}

void sync_folder(const std::filesystem::path& folder) {
  if (const int descriptor = open((folder / ".").c_str(), O_RDONLY | O_CLOEXEC); descriptor >= 0)
    sync_and_close(descriptor);
}

void remove(const char* path) { unlink(path); }
bool may_write(const std::filesystem::path& path) { return access(path.c_str(), W_OK) == 0; }
bool is_terminal(int descriptor) { return isatty(descriptor) != 0; }

int create_scratch(std::filesystem::path& path, [[maybe_unused]] std::size_t bytes) {
  const int descriptor = create(path, std::filesystem::perms(0600));
  if (descriptor < 0) return -1;
  unlink(path.c_str());
  path = "/dev/fd/" + std::to_string(descriptor);
#ifdef __linux__
  if (const int code = bytes > 0 ? posix_fallocate(descriptor, 0, static_cast<off_t>(bytes)) : 0;
      code != 0) {
    ::close(descriptor);
    errno = code;
    return -1;
  }
#endif
  return descriptor;
}

std::ptrdiff_t write(int descriptor, std::span<const char> bytes) {
  return ::write(descriptor, bytes.data(), std::min<std::size_t>(bytes.size(), 1 << 30));
}

std::ptrdiff_t write_at(int descriptor, std::size_t offset, std::span<const char> bytes) {
  return pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
}

std::ptrdiff_t read_at(int descriptor, std::size_t offset, std::span<char> bytes) {
  return pread(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
}

std::size_t cores() {
#ifdef __linux__
  cpu_set_t set;
  if (sched_getaffinity(0, sizeof set, &set) == 0) return CPU_COUNT(&set);
#endif
  return std::max(std::thread::hardware_concurrency(), 1U);
}

std::size_t memory() {
  auto bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      bytes = std::min<std::uint64_t>(bytes, limit.rlim_cur);
  }
  return std::min<std::uint64_t>(bytes, SIZE_MAX);
}

void ask_for_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  madvise(memory, bytes, MADV_HUGEPAGE);
#endif
}

}  // namespace saltus::os

namespace saltus {

std::vector<std::string> program_words(int count, char** words) { return {words, words + count}; }

void prepare_process() {
  const auto end_cleanly = [](int signal) {
    discard_unfinished_file();
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, end_cleanly) == SIG_IGN)
      std::signal(signal, SIG_IGN);  // as under nohup
  }
  std::signal(SIGPIPE, SIG_DFL);  // which Python ignores
  std::signal(SIGXFSZ, SIG_IGN);  // so that a limit on file size is an error that can be reported
#ifdef __GLIBC__
  // Fresh pages are much of the cost of a short run, so the memory of a model's file is reused.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
#endif
}

std::optional<std::size_t> terminal_width() {
  if (!os::is_terminal(STDERR_FILENO)) return std::nullopt;
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void hand_over_to(const std::string& name, const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  std::error_code absent;
  for (std::filesystem::path own :
       {std::filesystem::read_symlink("/proc/self/exe", absent), std::filesystem::path(words[0])}) {
    if (own.has_parent_path()) execv(own.replace_filename(name).c_str(), pointers.data());
  }
#ifndef __linux__
  execvp(name.c_str(), pointers.data());  // this one was found on the PATH too
#endif
}

}  // namespace saltus
