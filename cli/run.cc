#include "run.h"

#include <cstdio>
#include <new>

#include "files.h"

namespace saltus::cli {
namespace {

int report(const char* message, int status) {
  std::fputs(fmt::format("saltus: {}\n", saltus::printable(message)).c_str(), stderr);
  return status;
}

}  // namespace

int run(const std::vector<std::string>& words, const Formats* formats) {
  prepare_process();
  try {
    std::optional<Arguments> arguments = parse_arguments(words);
    if (!arguments) return 0;
    arguments->formats = formats;
    if (const std::string format = other_format(*arguments);
        formats == nullptr && !format.empty()) {
      hand_over_to("saltus-formats", words);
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
