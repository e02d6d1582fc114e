#pragma once

#include <atomic>
#include <thread>

#include "base/clock.h"
#include "saltus/options.h"

namespace saltus {

/// Any thread may ask whether to stop, but only the caller's own runs the caller's function.
class Stopper {
 public:
  Stopper(const TrainOptions& settings, const Stopwatch& clock)
      : settings_(settings), clock_(clock) {}

  bool interrupted() {
    if (std::this_thread::get_id() == owner_ && settings_.interrupted && settings_.interrupted())
      interrupted_ = true;
    return interrupted_;
  }
  bool should_stop() {
    return interrupted() || (settings_.time_limit && clock_.seconds() >= *settings_.time_limit);
  }

 private:
  const TrainOptions& settings_;
  const Stopwatch& clock_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::atomic<bool> interrupted_ = false;
};

}  // namespace saltus
