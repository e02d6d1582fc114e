// Many ensembles that compete, as in a comparison or a search.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "train/ensemble.h"

namespace saltus {

struct Finish {
  std::vector<Network> networks{};  // none if it diverged
  std::vector<EpochReport> history{};
  Standing standing{};
  bool was_stopped = false;
};

struct Entrant {
  Shape shape;
  TrainOptions settings;
  const Dataset* data = nullptr;
  std::vector<Fold> folds{};
  Random random{0};
  std::function<bool(double)> is_late{};    // given its own seconds; stops it
  std::function<void(Finish)> on_finish{};  // on any thread
};

/// Trains entrants until `next` gives none: `at_once` side by side or, if that is 1, one on each
/// thread. `should_stop` stops them all, and the calling thread polls it to the end.
void race(const std::function<std::optional<Entrant>()>& next, std::size_t at_once,
          Workers& workers, const std::function<bool()>& should_stop);

}  // namespace saltus
