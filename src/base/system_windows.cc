// Windows, with MinGW. Its std::filesystem takes narrow strings as UTF-8.
#define NOMINMAX 1
#include <windows.h>
// Only after windows.h:
#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "base/system.h"
#include "saltus/files.h"
#include "saltus/process.h"

namespace saltus::os {
namespace {

constexpr int kPlain = _O_BINARY | _O_NOINHERIT;
constexpr std::size_t kMostAtOnce = 1 << 30;

HANDLE handle_of(int descriptor) { return reinterpret_cast<HANDLE>(_get_osfhandle(descriptor)); }

int failure() {
  const std::error_code error(static_cast<int>(GetLastError()), std::system_category());
  errno = error.default_error_condition().category() == std::generic_category()
              ? error.default_error_condition().value()
              : EIO;
  return -1;
}

OVERLAPPED place_at(std::size_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return place;
}

}  // namespace

// The C library would not share the right to delete, which a scratch file needs.
int open_to_read(const std::filesystem::path& path) {
  const HANDLE file = CreateFileW(path.c_str(), GENERIC_READ,
                                  FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                  OPEN_EXISTING, 0, nullptr);
  return file == INVALID_HANDLE_VALUE
             ? failure()
             : _open_osfhandle(reinterpret_cast<std::intptr_t>(file), _O_RDONLY | kPlain);
}

int open_to_write(const std::filesystem::path& path) {
  return _wopen(path.c_str(), _O_WRONLY | kPlain);
}

int create(const std::filesystem::path& path,
           std::optional<std::filesystem::perms> /*permissions*/) {
  return _wopen(path.c_str(), _O_RDWR | _O_CREAT | _O_EXCL | kPlain, _S_IREAD | _S_IWRITE);
}

int duplicate(int descriptor) {
  const int copy = _dup(descriptor);
  if (copy >= 0) _setmode(copy, _O_BINARY);
  return copy;
}

void close(int descriptor) { _close(descriptor); }

bool sync_and_close(int descriptor) {
  const bool is_synced = _commit(descriptor) == 0;
  return _close(descriptor) == 0 && is_synced;
}

void sync_folder(const std::filesystem::path& /*folder*/) {}
void remove(const wchar_t* path) { _wunlink(path); }
bool may_write(const std::filesystem::path& path) { return _waccess(path.c_str(), 2) == 0; }

bool is_terminal(int descriptor) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(descriptor), &mode) != 0;
}

int create_scratch(std::filesystem::path& path, std::size_t bytes) {
  const int descriptor = _wopen(path.c_str(), _O_RDWR | _O_CREAT | _O_EXCL | _O_TEMPORARY | kPlain,
                                _S_IREAD | _S_IWRITE);
  if (descriptor < 0 || bytes == 0 || write_at(descriptor, bytes - 1, {"", 1}) == 1)
    return descriptor;
  const int code = errno;
  _close(descriptor);
  errno = code;
  return -1;
}

std::ptrdiff_t write(int descriptor, std::span<const char> bytes) {
  return _write(descriptor, bytes.data(), std::min(bytes.size(), kMostAtOnce));
}

std::ptrdiff_t write_at(int descriptor, std::size_t offset, std::span<const char> bytes) {
  OVERLAPPED place = place_at(offset);
  DWORD done = 0;
  return WriteFile(handle_of(descriptor), bytes.data(), std::min(bytes.size(), kMostAtOnce), &done,
                   &place) != 0
             ? static_cast<std::ptrdiff_t>(done)
             : failure();
}

std::ptrdiff_t read_at(int descriptor, std::size_t offset, std::span<char> bytes) {
  OVERLAPPED place = place_at(offset);
  DWORD done = 0;
  return ReadFile(handle_of(descriptor), bytes.data(), std::min(bytes.size(), kMostAtOnce), &done,
                  &place) != 0
             ? static_cast<std::ptrdiff_t>(done)
             : failure();
}

std::size_t cores() { return std::max(std::thread::hardware_concurrency(), 1U); }

std::size_t memory() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  return GlobalMemoryStatusEx(&status) != 0 ? status.ullTotalPhys : SIZE_MAX;
}

void ask_for_huge_pages(void* /*memory*/, std::size_t /*bytes*/) {}

}  // namespace saltus::os

namespace saltus {

// The words of `main` are in the system's code page, which may lack their letters.
std::vector<std::string> program_words(int count, char** /*words*/) {
  wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> words;
  for (int i = 0; i < count; ++i) words.push_back(std::filesystem::path(wide[i]).string());
  LocalFree(wide);
  return words;
}

void prepare_process() {
  std::signal(SIGINT, [](int signal) {
    discard_unfinished_file();
    std::_Exit(128 + signal);
  });
  SetConsoleOutputCP(CP_UTF8);
  const HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
  if (DWORD mode = 0; GetConsoleMode(errors, &mode) != 0)
    SetConsoleMode(errors, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

std::optional<std::size_t> terminal_width() {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &screen) == 0) return std::nullopt;
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

// The command line is passed on as it came, so no word is quoted anew.
void hand_over_to(const std::string& name, const std::vector<std::string>& /*words*/) {
  std::wstring own(32'768, L'\0');
  own.resize(GetModuleFileNameW(nullptr, own.data(), own.size()));
  STARTUPINFOW start{};
  start.cb = sizeof start;
  PROCESS_INFORMATION child{};
  std::wstring line = GetCommandLineW();
  const auto program = std::filesystem::path(own).replace_filename(name + ".exe");
  if (CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr,
                     &start, &child) == 0)
    return;
  WaitForSingleObject(child.hProcess, INFINITE);
  DWORD status = 1;
  GetExitCodeProcess(child.hProcess, &status);
  std::exit(static_cast<int>(status));
}

}  // namespace saltus
