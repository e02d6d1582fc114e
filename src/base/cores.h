// How many threads this process can really run at once.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace saltus {

/// The tightest CPU quota, in whole cores, on this process's control group or any above it.
std::optional<std::size_t> core_quota(const std::filesystem::path& root = "/");

/// The threads to use for a `threads` option: no more than affinity and quota allow, and all of
/// those for 0.
std::size_t thread_count(int requested);

/// The same, but no more than would pay for their start when passing `rows` through a network.
std::size_t useful_threads(std::size_t rows, std::size_t parameters, int requested);

}  // namespace saltus
