// Gets a search's fits done: from the journal or by a dispatch, and within the time limit.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>

#include "train/journal.h"
#include "train/search.h"
#include "train/selection.h"

namespace saltus {

class Referee {
 public:
  Referee(const Problem& problem, const TrainOptions& given, Workers& workers, Stopper& stopper,
          Dispatch dispatch);

  /// Brings each trial that `enter` gives up to so many folds, and the standard one up to all.
  /// `enter` is called when a worker is free, until it gives null.
  void run_round(const std::function<Trial*()>& enter, std::size_t folds);

  /// In the stopper's seconds; infinite without a time limit.
  double limit() const { return limit_; }
  bool is_over() const {
    return called_off_ || stopper_.interrupted() || stopper_.seconds() >= limit_;
  }
  Ending ending() const;
  std::size_t fits_done() const { return done_; }

 private:
  std::optional<Fit> next_fit(const std::function<Trial*()>& enter, std::size_t folds);
  void deliver(Fitted fitted);
  const Fitted& keep(Fitted fitted);
  void report(const Fitted& fitted);

  const Problem& problem_;
  const TrainOptions& settings_;
  Workers& workers_;
  Stopper& stopper_;
  Dispatch dispatch_;
  Journal journal_;
  double limit_;

  std::mutex mutex_, delivery_mutex_;
  std::map<std::size_t, Trial*> entered_;  // in this round, by number
  Trial* current_ = nullptr;
  bool has_begun_ = false;
  std::atomic<std::size_t> done_ = 0;
  std::atomic<bool> called_off_ = false;
};

}  // namespace saltus
