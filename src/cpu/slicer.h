// Where a batch is small beside the network, threads pass far less between them if each takes a
// slice of every layer's units, and not a shard of the rows. No sum is split, so the result is that
// of one shard. The weights' gradient is deferred to the optimiser.
#pragma once

#include <vector>

#include "cpu/batch.h"

namespace saltus::cpu {

template <class T>
class Slicer {
 public:
  static bool suits(const Layout<T>& layout, const Descent& descent);

  /// `gradient` takes the parts that are not deferred.
  Slicer(const Layout<T>& layout, const Weights<T>& weights, const Objective& objective,
         std::size_t batch_size, T* gradient);

  /// Of a batch. Each must end, in all its shares, before the next begins.
  std::size_t rounds() const { return starts_.size() - 1; }
  void run(const Batch<T>& batch, std::size_t round, Share share, Losses& losses);
  const Pass<T>& pass() const { return pass_; }

 private:
  /// A call to the pass.
  struct Leg {
    enum Kind { begin, forward, judge, backward, end } kind;
    std::size_t layer = 0;
    bool is_sliced = false;
  };

  void run_leg(const Batch<T>& batch, Leg leg, Share share, Losses& losses);

  const Weights<T>& weights_;
  Objective objective_;
  T* gradient_;
  Pass<T> pass_;
  std::vector<Leg> legs_;
  std::vector<std::size_t> starts_;  // of each round, which is a sliced leg or a run of others
};

}  // namespace saltus::cpu
