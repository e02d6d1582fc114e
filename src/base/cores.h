// How many threads this process can really run at once.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

#include "saltus/options.h"

namespace saltus {

/// The tightest CPU quota, in whole cores, on this process's control group or any above it.
std::optional<std::size_t> core_quota(const std::filesystem::path& root = "/");

/// As thread_count, but no more than are worth starting to pass `rows` through a network.
std::size_t useful_threads(std::size_t rows, std::size_t parameters, int requested);

/// The bytes that the machine, the container and the process's own limits allow.
std::size_t allowed_memory(const std::filesystem::path& root = "/");

}  // namespace saltus
