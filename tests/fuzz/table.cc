// Any bytes must read as a table that can be described, or be refused with an Error.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <string>

#include "saltus/saltus.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const int kFile = memfd_create("table", 0);
  if (size == 0 || ftruncate(kFile, 0) != 0 || pwrite(kFile, data + 1, size - 1, 0) < 0) return 0;
  const auto flag = [&](int bit) { return (data[0] >> bit & 1) != 0; };
  saltus::ReadOptions options{.encoding = flag(0) && flag(1) ? "utf-16" : "",
                              .decimal = flag(2) ? "," : ""};
  if (flag(3)) options.wanted = "a";
  if (flag(4) && flag(5)) options.skip_lines = 1;
  if (flag(6)) options.header = flag(7);
  try {
    saltus::describe(saltus::read_table("/proc/self/fd/" + std::to_string(kFile), options));
  } catch (const saltus::Error&) {
    return 0;
  }
  return 0;
}
