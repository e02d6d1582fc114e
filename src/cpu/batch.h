// A batch of rows, and the tally of batches' losses.
#pragma once

#include <vector>

#include "cpu/weights.h"

namespace saltus::cpu {

template <class T>
struct Batch {
  T scale() const { return static_cast<T>(1 / divisor); }
  DropoutNoise<T> noise_of(std::size_t shard) const {
    return noise.rate > 0 ? DropoutNoise<T>{noise.rate, noise.table, noise.random.fork(shard)}
                          : noise;
  }

  const Examples<T>* examples = nullptr;
  RowSpan order;  // the batch's rows, then those of later batches
  std::size_t rows = 0;
  double divisor = 1;  // of its rows' summed loss
  DropoutNoise<T> noise{};
};

/// The sum over batches of loss × rows. Each shard adds to its own total, so threads share none.
class Losses {
 public:
  explicit Losses(std::size_t shards) : parts_(shards) {}

  /// `loss` is the sum over the shard's rows. The first shard also bears the penalty.
  template <class T>
  void add(std::size_t shard, double loss, const Batch<T>& batch, const Objective& objective,
           const Weights<T>& weights) {
    loss *= objective.report_scale;
    if (shard == 0 && objective.penalty > 0) loss += objective.penalty / 2 * weights.squares();
    parts_[shard].loss += loss * (static_cast<double>(batch.rows) / batch.divisor);
  }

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

}  // namespace saltus::cpu
