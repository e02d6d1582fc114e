#include "base/cores.h"

#include <algorithm>
#include <fstream>
#include <locale>
#include <string>
#include <thread>

#include "base/system.h"
#include "base/text.h"

namespace saltus {
namespace {

namespace fs = std::filesystem;

std::ifstream open_plain(const fs::path& path) {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  return file;
}

// Version 2 has "QUOTA PERIOD" or "max PERIOD" in one file; version 1 has two, and -1 for none.
std::optional<std::size_t> quota_of(const fs::path& group) {
  long quota = 0;
  long period = 0;
  if (!(open_plain(group / "cpu.max") >> quota >> period)) {
    open_plain(group / "cpu.cfs_quota_us") >> quota;
    open_plain(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return std::max(quota / period, 1L);
}

// Version 2 has "max" for no limit, and version 1 a huge number.
std::optional<std::size_t> memory_of(const fs::path& group) {
  std::size_t bytes = 0;
  if (open_plain(group / "memory.max") >> bytes ||
      open_plain(group / "memory.limit_in_bytes") >> bytes)
    return bytes;
  return std::nullopt;
}

// The least `limit_of` the process's control groups and their parents. Version 1 mounts each
// controller apart, under one of `mounts`, the first of which is the controller's own name.
std::optional<std::size_t> tightest_limit(const fs::path& root, const Names& mounts,
                                          std::optional<std::size_t> (*limit_of)(const fs::path&)) {
  std::optional<std::size_t> tightest;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const auto fields = split(line, ':');  // hierarchy, controllers, path
    if (fields.size() < 3) continue;
    const auto controllers = split(fields[1], ',');
    if (!fields[1].empty() && std::count(controllers.begin(), controllers.end(), mounts[0]) == 0)
      continue;
    for (fs::path group = fs::path(fields[2]).relative_path();; group = group.parent_path()) {
      for (const std::string& mount : fields[1].empty() ? Names("") : mounts) {
        const auto quota = limit_of(root / "sys/fs/cgroup" / mount / group);
        if (quota) tightest = std::min(*quota, tightest.value_or(*quota));
      }
      if (group.empty()) break;
    }
  }
  return tightest;
}

}  // namespace

std::optional<std::size_t> core_quota(const fs::path& root) {
  return tightest_limit(root, {"cpu", "cpu,cpuacct", "cpuacct,cpu"}, quota_of);
}

std::size_t allowed_memory(const fs::path& root) {
  const std::size_t bytes = os::memory();
  return std::min(bytes, tightest_limit(root, "memory", memory_of).value_or(bytes));
}

std::size_t thread_count(int requested) {
  if (requested == 1) return 1;
  static const std::optional<std::size_t> quota = core_quota();
  const std::size_t cores = os::cores();
  const std::size_t allowed = std::min(cores, quota.value_or(cores));
  return requested > 0 ? std::min<std::size_t>(requested, allowed) : allowed;
}

std::size_t useful_threads(std::size_t rows, std::size_t parameters, int requested) {
  constexpr std::size_t kThreadCost = 4'000'000;  // in multiply-adds
  const std::size_t most = rows * (parameters + 1000) / kThreadCost;
  return most < 2 ? 1 : std::min(thread_count(requested), most);
}

}  // namespace saltus
