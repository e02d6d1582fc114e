// Whether a small network is faster on several threads depends on how far apart the cores are and
// on what else is running. The results are the same either way, so the clock decides.
#pragma once

#include <algorithm>
#include <cstddef>

namespace saltus::cpu {

class ThreadChoice {
 public:
  /// Whether the next steps should use several threads. The slower choice is tried again now and
  /// then, and less often each time that it stays slower.
  bool shares() const { return until_trial_ == 0 ? !sharing_wins_ : sharing_wins_; }

  void record(double seconds_per_row) {
    if (until_trial_ > 0) {
      // Noise only ever adds time, so one slow measurement moves the estimate little.
      winner_cost_ =
          winner_cost_ == 0 ? seconds_per_row : std::min(seconds_per_row, 1.2 * winner_cost_);
      --until_trial_;
      return;
    }
    const bool is_upset = seconds_per_row < winner_cost_;
    if (is_upset) {
      sharing_wins_ = !sharing_wins_;
      winner_cost_ = seconds_per_row;
    }
    until_trial_ = interval_ =
        is_upset ? kFirstInterval : std::min<std::size_t>(4 * interval_, 256);
  }

 private:
  static constexpr std::size_t kFirstInterval = 4;

  bool sharing_wins_ = true;
  double winner_cost_ = 0;
  std::size_t interval_ = kFirstInterval;
  std::size_t until_trial_ = kFirstInterval;
};

}  // namespace saltus::cpu
