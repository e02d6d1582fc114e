// Runs a job's fits on its threads, its GPU or a cluster. It has the job's one epoch loop, its
// clock, its checkpoint and the caller's callbacks.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <thread>

#include "train/checkpoint.h"

namespace saltus {

class Trainer;

/// Fits that may run in any order, and at the same time. The runner makes one call at a time.
struct Queue {
  std::function<std::optional<Fit>()>
      next;  // called whenever a worker is free, until it gives none
  std::function<void(const Fit&, FitState)> deliver;
  /// If set, on_epoch is called for each finished fit. This guesses their final count from those
  /// done.
  std::function<double(double done)> expected_fits{};
  std::span<const Fold> folds{};  // if set, all that the fits use, which may then go to a cluster
  const Dataset* data = nullptr;
};

class Runner {
 public:
  /// The options must outlive it.
  explicit Runner(const TrainOptions& given);

  Workers& workers() { return workers_; }
  /// How many fits of so many members the device can train side by side.
  std::size_t fits_at_once(std::size_t members) const;

  /// Since the job began.
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  /// The deadline for work that may take a share of the time that is left. Infinite without a
  /// limit.
  double deadline(double share = 1) const { return seconds() + share * (limit_ - seconds()); }
  /// Whether the caller has interrupted the job, or on_epoch has ended it.
  bool is_cancelled();
  void throw_if_interrupted();

  /// Trains the fits side by side, with all the threads, and reports each of their epochs.
  std::vector<FitState> run(std::span<const Fit> fits) { return train(fits, workers_, true); }
  /// Trains fits that are neither reported nor kept in the checkpoint.
  std::vector<FitState> run_quietly(std::span<const Fit> fits) {
    return train(fits, workers_, false);
  }
  FitState run_quietly(const Fit& fit) { return std::move(run_quietly({&fit, 1})[0]); }
  /// One round of a trainer that the caller drives, with no deadline, callback or checkpoint.
  void step(Trainer& trainer);
  /// Trains a queue's fits, each of which has so many members.
  void run(const Queue& queue, std::size_t members);

  std::size_t fits_done() const { return fits_done_; }
  std::optional<Checkpoint> checkpoint;

 private:
  using Clock = std::chrono::steady_clock;
  class Remote;

  std::vector<FitState> train(std::span<const Fit> fits, Workers& workers, bool is_foreground);
  void drain(const Queue& queue, std::size_t at_once, Workers& workers);
  std::optional<Fit> take(const Queue& queue);
  void deliver(const Queue& queue, const Fit& fit, FitState result);
  void dispatch(const Queue& queue);

  const TrainOptions& given_;
  Clock::time_point start_;
  double limit_;
  Workers workers_;
  std::thread::id owner_ = std::this_thread::get_id();  // only it may poll the caller's function
  std::atomic<bool> interrupted_ = false, cancelled_ = false;
  std::atomic<std::size_t> fits_done_ = 0;
  std::mutex queue_mutex_, callback_mutex_;
};

}  // namespace saltus
