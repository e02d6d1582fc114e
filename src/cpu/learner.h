// An epoch in parts, which may run on different threads.
#pragma once

#include "engine.h"

namespace saltus::cpu {

struct Progress {
  std::size_t rows = 0;
  double loss = 0;  // summed over them
};

/// Goes on with a lesson's epoch, to the end of the batch that reaches `rows`.
EpochResult advance(Lesson& lesson, std::size_t rows, Progress& progress, Workers& workers);

}  // namespace saltus::cpu
