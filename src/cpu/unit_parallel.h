// Where a batch is small beside the network, threads pass far less between them if each takes a
// slice of every layer's units, and not a shard of the rows. No sum is split, so the result is that
// of one shard. The weights' gradient is deferred to the optimiser.
#pragma once

#include <vector>

#include "cpu/batch.h"

namespace saltus::cpu {

template <class T>
class UnitParallel {
 public:
  static bool suits(const Layout<T>& layout, const OptimizerSettings& settings);

  /// `gradient` takes the parts that are not deferred.
  UnitParallel(const Layout<T>& layout, const Weights<T>& weights, const Objective& objective,
               std::size_t batch_size, T* gradient);

  /// The phases of one batch. All threads must finish a phase before any begins the next.
  std::size_t phases() const { return starts_.size() - 1; }
  void run(const Batch<T>& batch, std::size_t phase, Share share, Losses& losses);
  const Pass<T>& pass() const { return pass_; }

 private:
  /// A call to the pass.
  struct Call {
    enum Kind { begin, forward, loss_and_deltas, backward, end } kind;
    std::size_t layer = 0;
    bool is_sliced = false;
  };

  void run_call(const Batch<T>& batch, Call call, Share share, Losses& losses);

  const Weights<T>& weights_;
  Objective objective_;
  T* gradient_;
  Pass<T> pass_;
  std::vector<Call> calls_;
  std::vector<std::size_t> starts_;  // of each phase: one sliced call, or several unsliced ones
};

}  // namespace saltus::cpu
