// Sends steps to the GPU, and shares its multiprocessors among the networks.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "cuda/workspace.h"

namespace saltus::cuda {

/// A network's pass over some rows, a batch at a time.
struct Pass {
  const Workspace* workspace = nullptr;
  Net net{};
  RowSpan rows{};
  std::size_t batch = 0;
  /// The settings of the step that starts at a position in `rows`. It is called in order.
  std::function<Step(std::size_t)> step{};
};

/// Runs the passes at the same time, and returns the sum of each one's weighted losses.
/// `staging` is memory to reuse between calls.
std::vector<double> run_passes(std::span<const Pass> given, Array<std::byte>& staging,
                               Workers& workers);

/// Makes the job a team of at most so many blocks, for batches of `rows`.
void form_team(Job& job, int rows, int most_blocks);

}  // namespace saltus::cuda
