#include "run.h"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <new>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "files.h"

namespace saltus::cli {
namespace {

// Returns only if there is no such program. In a repaired wheel this one lives apart from the
// package's scripts, and the script that started it is the first word.
void hand_over(char** words) {
  std::error_code absent;
  for (std::filesystem::path own :
       {std::filesystem::read_symlink("/proc/self/exe", absent), std::filesystem::path(words[0])}) {
    if (own.has_parent_path()) execv(own.replace_filename("saltus-formats").c_str(), words);
  }
}

void end_cleanly(int signal) {
  saltus::discard_unfinished_file();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

int report(const char* message, int status) {
  std::fputs(fmt::format("saltus: {}\n", saltus::printable(message)).c_str(), stderr);
  return status;
}

}  // namespace

int run(int count, char** words, const Formats* formats) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, end_cleanly) == SIG_IGN)
      std::signal(signal, SIG_IGN);  // as under nohup
  }
  std::signal(SIGXFSZ, SIG_IGN);  // so that a limit on file size is an error that can be reported
#ifdef __GLIBC__
  // Fresh pages are much of the cost of a short run, so the memory of a model's file is reused.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
#endif
  try {
    std::optional<Arguments> arguments = parse_arguments(count, words);
    if (!arguments) return 0;
    arguments->formats = formats;
    if (const std::string format = other_format(*arguments);
        formats == nullptr && !format.empty()) {
      hand_over(words);
      throw Error(
          fmt::format("this build has no library for {}. To get a saltus command that has, run "
                      "`pip install .` in the Saltus folder.",
                      format));
    }
    arguments->command(*arguments);
    return 0;
  } catch (const UsageError& error) {
    return report(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return report("out of memory. Pass a lower --memory, or smaller --layers.", 1);
  } catch (const std::exception& error) {
    return report(error.what(), 1);
  }
}

}  // namespace saltus::cli
