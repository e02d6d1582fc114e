// Short runs, by whose held-out rows a tuned recipe chooses its inputs and its length.
#pragma once

#include "plans/assess.h"

namespace saltus {

struct Probe {
  Shape shape;
  FitState result;
  double loss = 0;  // as held_out_loss

  std::vector<Trained> networks() const { return members_of(shape, result); }
};

/// Gives the problem derived inputs if they help, and the epochs that suit it if they are open.
/// Returns the runs that may join the model.
std::vector<Probe> adapt(Problem& problem, const Table& table, const TrainOptions& given,
                         Runner& runner, double deadline);

/// The networks, with those of the one probe, if any, that lowers their held-out loss the most.
std::vector<Trained> blend(const Problem& problem, const std::vector<Trained>& networks,
                           std::span<const Probe> probes);

}  // namespace saltus
