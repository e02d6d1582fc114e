// Threads that go through many short rounds of work in step. Between rounds one cache line passes
// from each to the others, where a call to Workers::run would pass a dozen.
#pragma once

#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

namespace saltus {

class Relay {
 public:
  explicit Relay(std::size_t parts) : lanes_(parts) {}

  /// One thread's share in calling `work(round, part)` for every part of every round. A round
  /// begins when the one before has ended. A part keeps to its `own` thread, and so to one cache,
  /// unless that thread is late or absent: then another takes it.
  template <class Work>
  void run(std::size_t own, std::size_t rounds, const Work& work) noexcept {
    if (lanes_.size() == 1) {
      for (std::size_t round = 0; round < rounds; ++round) work(round, own);
      return;
    }
    const auto take = [&](std::size_t round, std::size_t part) {
      if (std::size_t due = round; !lanes_[part].begun.compare_exchange_strong(due, round + 1))
        return false;
      work(round, part);
      lanes_[part].ended.store(round + 1, std::memory_order_release);
      return true;
    };
    bool is_covering = false;
    for (std::size_t round = 0; round < rounds; ++round) {
      take(round, own);
      for (std::size_t part = 0; part < lanes_.size(); ++part) {
        if (lanes_[part].ends_soon(round, is_covering ? 1 : kLooks)) continue;
        is_covering = take(round, part);
        while (!lanes_[part].ends_soon(round, kLooks)) std::this_thread::yield();
      }
    }
  }

 private:
  static constexpr int kLooks = 10'000;  // a few microseconds

  /// The rounds of one part, counted on two lines: the others watch only the second.
  struct Lane {
    bool ends_soon(std::size_t round, int looks) const {
      for (; looks > 0; --looks) {
        if (ended.load(std::memory_order_acquire) > round) return true;
      }
      return false;
    }

    alignas(128) std::atomic<std::size_t> begun = 0;
    alignas(128) std::atomic<std::size_t> ended = 0;
  };

  std::vector<Lane> lanes_;
};

}  // namespace saltus
