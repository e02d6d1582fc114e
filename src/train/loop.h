// The training loop: all members take an epoch, then it is reported, until each has ended.
#pragma once

#include <vector>

#include "base/clock.h"
#include "train/member.h"

namespace saltus {

/// Fills in the summary's history and ending. `clock` started with the whole job.
void run_epochs(Problem& problem, std::vector<Member>& members, Workers& workers,
                const Stopwatch& clock);

}  // namespace saltus
