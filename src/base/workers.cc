#include "base/workers.h"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

namespace saltus {
namespace {

// Waits up to about a millisecond. Yielding lets another program's threads use the core.
template <class Ready>
bool spin_until(const Ready& ready) {
  for (int turn = 0; turn < 2000; ++turn) {
    for (int look = 0; look < (turn == 0 ? 4000 : 200); ++look) {
      if (ready()) return true;
    }
    std::this_thread::yield();
  }
  return false;
}

}  // namespace

class alignas(128) Workers::Helper {
 public:
  explicit Helper(std::size_t part) : part_(part), thread_([this] { serve(); }) {}
  ~Helper() {
    announce(State::quit);
    thread_.join();
  }

  void post(Job job) {
    job_ = job;
    announce(State::posted);
  }

  /// Does the posted part, unless another thread has begun it.
  void take() {
    State expected = State::posted;
    if (!state_.compare_exchange_strong(expected, State::running)) return;
    try {
      job_.call(job_.context, part_);
    } catch (...) {
      error_ = std::current_exception();
    }
    announce(State::idle);
  }

  std::exception_ptr finish() {
    const auto done = [this] { return state_ == State::idle; };
    while (!done()) wait_for(done);
    return error_ ? std::exchange(error_, nullptr) : nullptr;
  }

 private:
  enum class State { idle, posted, running, quit };

  void serve() {
    while (state_ != State::quit) {
      wait_for([this] {
        const State state = state_;
        return state == State::posted || state == State::quit;
      });
      take();
    }
  }

  void announce(State state) {
    state_ = state;
    if (sleepers_ == 0) return;
    const std::lock_guard lock(mutex_);
    changed_.notify_all();
  }

  // May return early: a helper that wakes to find its part taken should spin again, not sleep.
  template <class Ready>
  void wait_for(const Ready& ready) {
    if (spin_until(ready)) return;
    std::unique_lock lock(mutex_);
    ++sleepers_;
    if (!ready()) changed_.wait(lock);
    --sleepers_;
  }

  std::atomic<State> state_ = State::idle;
  std::atomic<int> sleepers_ = 0;
  Job job_{};
  std::size_t part_;
  std::exception_ptr error_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::thread thread_;  // last, so that it starts on a finished object
};

Workers::Workers(std::size_t threads) : threads_(std::max<std::size_t>(threads, 1)) {}
Workers::~Workers() = default;

void Workers::share(std::size_t parts, Job job) {
  while (helpers_.size() + 1 < parts) {
    helpers_.push_back(std::make_unique<Helper>(helpers_.size() + 1));
  }
  for (std::size_t i = 0; i + 1 < parts; ++i) helpers_[i]->post(job);
  std::exception_ptr error;
  try {
    job.call(job.context, 0);
  } catch (...) {
    error = std::current_exception();
  }
  for (std::size_t i = 0; i + 1 < parts; ++i) helpers_[i]->take();
  for (std::size_t i = 0; i + 1 < parts; ++i) {
    const std::exception_ptr theirs = helpers_[i]->finish();
    if (!error) error = theirs;
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace saltus
