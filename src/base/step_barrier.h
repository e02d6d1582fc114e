// Keeps threads in step through many short phases of work. A barrier here moves one cache line
// between cores, where a call to Workers::run would move a dozen.
#pragma once

#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

namespace saltus {

class StepBarrier {
 public:
  explicit StepBarrier(std::size_t parts) : lanes_(parts) {}

  /// One thread's share in calling `work(phase, part)` for every part of every phase. A phase
  /// begins when the one before has ended. A part keeps to its `own` thread, and so to one cache,
  /// unless that thread is late or absent: then another takes it.
  template <class Work>
  void run(std::size_t own, std::size_t phases, const Work& work) noexcept {
    if (lanes_.size() == 1) {
      for (std::size_t phase = 0; phase < phases; ++phase) work(phase, own);
      return;
    }
    const auto take = [&](std::size_t phase, std::size_t part) {
      if (std::size_t due = phase; !lanes_[part].begun.compare_exchange_strong(due, phase + 1))
        return false;
      work(phase, part);
      lanes_[part].ended.store(phase + 1, std::memory_order_release);
      return true;
    };
    bool is_covering = false;
    for (std::size_t phase = 0; phase < phases; ++phase) {
      take(phase, own);
      for (std::size_t part = 0; part < lanes_.size(); ++part) {
        if (lanes_[part].ends_soon(phase, is_covering ? 1 : kLooks)) continue;
        is_covering = take(phase, part);
        while (!lanes_[part].ends_soon(phase, kLooks)) std::this_thread::yield();
      }
    }
  }

 private:
  static constexpr int kLooks = 10'000;  // a few microseconds

  /// One part's progress. Other threads poll only `ended`, so it has its own cache line.
  struct Lane {
    bool ends_soon(std::size_t phase, int looks) const {
      for (; looks > 0; --looks) {
        if (ended.load(std::memory_order_acquire) > phase) return true;
      }
      return false;
    }

    alignas(128) std::atomic<std::size_t> begun = 0;
    alignas(128) std::atomic<std::size_t> ended = 0;
  };

  std::vector<Lane> lanes_;
};

}  // namespace saltus
