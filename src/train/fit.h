// A search's unit of work: one trial's network, on one fold.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "train/race.h"

namespace saltus {

struct Fit {
  std::size_t trial = 0;
  std::size_t fold = 0;
  Shape shape{};
  TrainOptions settings{};
  std::optional<double> deadline{};  // by wall_clock, which other machines share
};

struct Fitted {
  std::size_t trial = 0;
  std::size_t fold = 0;
  bool was_stopped = false;
  std::vector<EpochReport> history{};
  std::vector<float> parameters{};  // none if it diverged
  std::vector<float> outputs{};     // on the fold's judging_rows

  bool is_whole() const { return !parameters.empty() && !was_stopped; }
};

/// Fits that may run in any order, and at once. Both functions are safe on any thread.
struct Round {
  /// Called whenever a worker is free, until it gives none.
  std::function<std::optional<Fit>()> next;
  std::function<void(Fitted)> deliver;
};

/// The held-out rows by which trials are judged: all of them, unless their outputs are too many.
RowList judging_rows(const Problem& problem, std::size_t fold);

/// Runs a round's fits on this machine.
void run_fits(const Problem& problem, const Round& round, Workers& workers,
              const std::function<bool()>& should_stop);

}  // namespace saltus
