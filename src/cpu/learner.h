// An epoch in parts, which may run on different threads.
#pragma once

#include "engine.h"

namespace saltus::cpu {

/// Goes on with a lesson's epoch that has had `done` rows, to the end of the batch that reaches
/// `wanted`.
EpochResult advance(Lesson& lesson, std::size_t& done, std::size_t wanted, Workers& workers);

}  // namespace saltus::cpu
