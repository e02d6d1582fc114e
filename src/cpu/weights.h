// A network's parameters in training, with their transposes and the optimiser's moments.
#pragma once

#include <vector>

#include "cpu/pass.h"

namespace saltus::cpu {

/// The numbers of one optimiser step.
struct OptimizerStep {
  StepRates rates;
  double rate;        // from bias_corrected_rate
  double penalty;     // this times the weights joins their gradient
  bool sums_squares;  // for Weights::squares
};

template <class T>
class Weights {
 public:
  Weights(const Layout<T>& layout, const OptimizerSettings& settings);

  const T* parameters() const { return parameters_.data(); }
  const T* transposed() const { return transposed_.data(); }
  /// Prefetches a small network's parameters, which other threads have just written.
  void prefetch() const;
  /// Σ weights², without biases, if the last step summed them. Not finite once any parameter is
  /// not.
  double squares() const;

  LearnerState<T> state(std::uint64_t steps) const;
  void restore(const LearnerState<T>& state);

  /// Adds the shards into the first. Clipping needs that done, in all shares, before each step.
  void gather(const Shards<T>& gradient, Share share);
  /// The RMS of each layer's weight gradient, as last gathered.
  std::vector<double> gathered_sizes() const;
  /// Makes room for so many threads to work out deferred gradients.
  void make_room(std::size_t parts) {
    piece_gradients_.resize(std::max(piece_gradients_.size(), parts * largest_piece_));
  }
  /// One step down `gradient`. With a pass that has `deferred` its part, each piece of that is
  /// worked out just before its use, and so never leaves the cache.
  void descend(const Shards<T>& gradient, const OptimizerStep& update, Share share,
               const Pass<T>* deferred);

 private:
  /// Some rows of a block: the unit of work for threads, fixed by the shape alone.
  struct Piece {
    std::size_t block = 0;
    std::size_t first_row = 0;
    std::size_t offset = 0;
    std::size_t stride = 0;
    Extent extent{};
    BlockRates rates{};
    bool is_weight = false;
    bool is_deferrable = false;
    Matrix<T> transposed{};  // where it goes, if anywhere
    double place = 0;        // of its middle in the block, from 0 to 1
  };
  /// Sums of squares over a piece, on a cache line that no other thread writes.
  struct alignas(kCacheLine) Squares {
    double parameters = 0;
    double gradient = 0;
  };

  template <class Work>
  void for_each_piece(Share share, const Work& work);
  void confine(const Piece& piece);
  void transpose(const Piece& piece);

  const Layout<T>& layout_;
  Rule<T> rule_;
  double clip_;
  std::vector<Piece> pieces_;
  std::vector<Squares> squares_;
  Buffer<T> parameters_, transposed_, first_moments_, second_moments_;
  Buffer<T> lows_, highs_;  // empty without bounds
  std::size_t largest_piece_ = 0;
  Buffer<T> piece_gradients_;  // one piece for each thread
};

}  // namespace saltus::cpu
