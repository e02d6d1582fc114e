// A batch is cut into shards of rows, each with its own gradient. The cut depends on the shapes
// alone and shards are added in order, so the result is the same on any number of threads.
#pragma once

#include <memory>
#include <vector>

#include "cpu/batch.h"

namespace saltus::cpu {

enum class Goal { loss, gradient };

template <class T>
class DataParallel {
 public:
  DataParallel(const Layout<T>& layout, const Weights<T>& weights, const Objective& objective,
               const OptimizerSettings& settings, bool may_cut);

  /// The shards of a whole batch in training.
  std::size_t count() const { return count_; }
  std::size_t count(std::size_t rows, Goal goal) const;
  Shards<T> gradient(std::size_t rows) {
    return {gradients_.data(), count(rows, Goal::gradient), layout_.size};
  }

  /// Allocates scratch memory for `parts` threads.
  void make_room(std::size_t parts);
  /// One thread's share of the batch's shards.
  void run(const Batch<T>& batch, Goal goal, Share share, Losses& losses);

 private:
  double run_shard(const Batch<T>& batch, Goal goal, std::size_t shard, Pass<T>& pass);

  const Layout<T>& layout_;
  const Weights<T>& weights_;
  Objective objective_;
  Precision precision_;
  std::size_t count_;
  std::size_t height_;                            // of a shard
  Buffer<T> gradients_;                           // [count_, layout_.size]
  std::vector<std::unique_ptr<Pass<T>>> passes_;  // one for each thread
};

}  // namespace saltus::cpu
