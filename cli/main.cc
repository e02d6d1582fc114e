#include <fmt/core.h>

#include <csignal>
#include <cstdio>
#include <new>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "arguments.h"

namespace {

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

int main(int count, char** words) {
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
    if (auto arguments = saltus::cli::parse_arguments(count, words)) arguments->command(*arguments);
    return 0;
  } catch (const saltus::UsageError& error) {
    return report(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return report("out of memory. Use fewer rows or columns, or smaller --layers.", 1);
  } catch (const std::exception& error) {
    return report(error.what(), 1);
  }
}
