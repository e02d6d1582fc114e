// What Saltus refuses. docs/input.md states the same figures.
#pragma once

#include <cstddef>

namespace saltus::limits {

constexpr std::size_t kColumns = 100'000;
constexpr std::size_t kRows = 2'000'000'000;
constexpr std::size_t kFieldBytes = std::size_t{1} << 20;
constexpr std::size_t kRowBytes = std::size_t{16} << 20;
constexpr std::size_t kClasses = 10'000;
constexpr std::size_t kCategories = 10'000'000;  // distinct values in one column
constexpr std::size_t kGroups = 1'000;           // that are scored apart
constexpr std::size_t kLayers = 1'000;
constexpr std::size_t kUnits = 1'000'000;         // in one layer
constexpr std::size_t kParameters = 100'000'000;  // over all of a model's networks
constexpr std::size_t kModelBytes = std::size_t{2} << 30;
constexpr std::size_t kModelHeaderBytes = 100'000'000;  // the safetensors format's own limit

}  // namespace saltus::limits
