// From settings to what the engine takes.
#pragma once

#include <cstdint>

#include "model/model_data.h"

namespace saltus {

/// Independent streams of random numbers, all from the seed.
enum class Stream : std::uint64_t { split, members, cross_validation, trials, pages, synthetic };

inline Random random_for(const Settings& settings, Stream stream) {
  return Random(settings.seed).fork(static_cast<std::uint64_t>(stream));
}

/// A network for the model's inputs and target.
Shape shape_for(const ModelData& model, const Settings& settings);
OptimizerSettings optimizer_for(const Shape& shape, const Settings& settings, std::size_t rows);

/// As OptimizerSettings::shards: enough that so many members have work for 16 cores.
constexpr std::size_t shards_for(std::size_t members) {
  return members > 1 ? (16 + members - 1) / members : 1;
}
/// The rate, decay and dropout when `progress`, from 0 to 1, of the schedule is done, and each step
/// does `per_step` more.
StepRates rates_at(const Settings& settings, double progress, double per_step);

}  // namespace saltus
