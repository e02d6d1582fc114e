// A batch is cut into shards, each with a gradient of its own. The cut depends on the shapes alone
// and shards are added in order, so the threads that they ran on leave no trace.
#pragma once

#include <memory>
#include <vector>

#include "cpu/weights.h"

namespace saltus::cpu {

template <class T>
struct Batch {
  const Examples<T>* examples = nullptr;
  RowSpan order;  // the batch's rows, then those of later batches
  std::size_t rows = 0;
  double divisor = 1;  // of its rows' summed loss
  Noise<T> noise{};
};

/// For each shard, its part in some batches' objectives, each times its batch's rows.
class Losses {
 public:
  explicit Losses(std::size_t shards) : parts_(shards) {}

  void add(std::size_t shard, double loss) { parts_[shard].loss += loss; }
  double total() const {
    double sum = 0;
    for (const Part& part : parts_) sum += part.loss;
    return sum;
  }

 private:
  struct alignas(2 * kCacheLine) Part {
    double loss = 0;
  };
  std::vector<Part> parts_;
};

enum class Goal { loss, gradient, deferred_gradient };

template <class T>
class Sharder {
 public:
  Sharder(const Layout<T>& layout, const Weights<T>& weights, const Objective& objective,
          const Descent& descent);

  /// The shards of a whole batch.
  std::size_t count() const { return count_; }
  /// Whether a deferred gradient is the better goal. There is then one shard.
  bool defers() const { return defers_; }
  const Pass<T>& first_pass() const { return *passes_[0]; }
  Shards<T> gradient(const Batch<T>& batch) {
    return {gradients_.data(), std::min(count_, batch.rows), layout_.size};
  }

  /// Before so many threads run.
  void make_room(std::size_t parts);
  /// One thread's share of the batch's shards.
  void run(const Batch<T>& batch, Goal goal, Share share, Losses& losses);

 private:
  double run_shard(const Batch<T>& batch, Goal goal, std::size_t shard, Pass<T>& pass);

  const Layout<T>& layout_;
  const Weights<T>& weights_;
  Objective objective_;
  std::size_t count_;
  std::size_t height_;  // of a shard
  bool defers_;
  Buffer<T> gradients_;                           // [count_, layout_.size]
  std::vector<std::unique_ptr<Pass<T>>> passes_;  // one for each thread
};

}  // namespace saltus::cpu
