// The state of training at the end of an epoch, in a file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "train/ensemble.h"

namespace saltus {

/// Covers the rows, and every setting but those that only say when to stop.
std::string fingerprint_of(const Problem& problem);

class Checkpoints {
 public:
  explicit Checkpoints(const Problem& problem);

  /// Restores the ensemble and the history from the `resume` file, if there is one.
  void resume(Ensemble& ensemble, std::vector<EpochReport>& history) const;
  /// Notes the state after a whole epoch, and writes it if that is due.
  void note(const Ensemble& ensemble, const std::vector<EpochReport>& history);
  /// Writes the state last noted, unless it is written already.
  void flush(const std::vector<EpochReport>& history);

 private:
  const TrainOptions& settings_;
  std::string fingerprint_;
  std::optional<EnsembleState> unwritten_;
  Stopwatch clock_;
  double due_ = 0;
};

}  // namespace saltus
