#pragma once

#include <atomic>
#include <thread>

#include "base/clock.h"
#include "saltus/options.h"

namespace saltus {

/// A job's clock, and whether it is to stop. Any thread may ask, but only the caller's own runs the
/// caller's function.
class Stopper {
 public:
  explicit Stopper(const TrainOptions& options) : options_(options) {}

  double seconds() const { return clock_.seconds(); }
  bool interrupted() {
    if (std::this_thread::get_id() == owner_ && options_.interrupted && options_.interrupted())
      interrupted_ = true;
    return interrupted_;
  }
  bool should_stop() {
    return interrupted() || (options_.time_limit && seconds() >= *options_.time_limit);
  }

 private:
  const TrainOptions& options_;
  Stopwatch clock_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::atomic<bool> interrupted_ = false;
};

}  // namespace saltus
