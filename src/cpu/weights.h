// A network's parameters in training, with their transposes and the optimiser's moments.
#pragma once

#include <vector>

#include "cpu/pass.h"

namespace saltus::cpu {

template <class T>
class Weights {
 public:
  Weights(const Layout<T>& layout, const Descent& descent);

  const T* parameters() const { return parameters_.data(); }
  const T* transposed() const { return transposed_.data(); }
  std::uint64_t steps() const { return steps_; }
  /// Σ weights², without biases. Not finite once any parameter is not.
  double squares() const;

  LearnerState<T> state() const;
  void restore(const LearnerState<T>& state);

  /// Adds the shards into the first, and returns its squared norm.
  double gather(const Shards<T>& gradient, Workers& workers, std::size_t threads);
  /// The RMS of each layer's weight gradient, as last gathered.
  std::vector<double> gathered_sizes() const;
  /// One step down `gradient` plus `penalty` × the weights. With a pass that has `deferred` its
  /// part, each piece of that is worked out just before its use, and so never leaves the cache.
  void descend(Shards<T> gradient, const Pace& pace, double penalty, Workers& workers,
               std::size_t threads, const Pass<T>* deferred);

 private:
  /// Some rows of a block: the unit of work for threads, fixed by the shape alone.
  struct Piece {
    std::size_t block = 0;
    std::size_t first_row = 0;
    std::size_t offset = 0;
    std::size_t stride = 0;
    Extent extent{};
    BlockPace pace{};
    bool is_weight = false;
    std::size_t work_before = 0;
  };

  template <class Work>
  void for_each_piece(Workers& workers, std::size_t threads, const Work& work);
  void transpose(const Piece& piece);

  const Layout<T>& layout_;
  Descent descent_;
  std::vector<Piece> pieces_;
  std::size_t total_work_ = 0;
  std::vector<double> squares_;  // of each piece's parameters
  std::vector<double> norms_;    // the same of its gradient
  Buffer<T> parameters_, transposed_, first_moments_, second_moments_;
  std::size_t largest_piece_ = 0;
  Buffer<T> piece_gradients_;  // one piece for each thread
  std::uint64_t steps_ = 0;
};

}  // namespace saltus::cpu
