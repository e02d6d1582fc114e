#include "cpu/weights.h"

#include <cmath>
#include <numeric>

#include "cpu/subnormals.h"

namespace saltus::cpu {

template <class T>
Weights<T>::Weights(const Layout<T>& layout, const Descent& descent)
    : layout_(layout), descent_(descent), transposed_(layout.transposed_size) {
  for (std::size_t b = 0; b < layout.blocks.size(); ++b) {
    const Block& block = layout.blocks[b];
    const Slot& slot = layout.slots[b];
    const bool is_weight = block.role == Role::weight;
    const BlockPace pace = block_pace(descent, b, block.role);
    // Sixteen rows fill whole cache lines of the transpose, so threads share none.
    const std::size_t height = round_up(1024 / slot.columns + 1, 16);
    for (std::size_t row = 0; row < block.rows; row += height) {
      const Extent extent{std::min(height, block.rows - row), slot.columns};
      pieces_.push_back({b, row, slot.offset + row * slot.stride, slot.stride, extent, pace,
                         is_weight, total_work_});
      largest_piece_ = std::max(largest_piece_, round_up(extent.rows * slot.stride, kCacheLine));
      total_work_ += extent.rows * extent.columns;
    }
  }
  squares_.resize(pieces_.size());
  norms_.resize(pieces_.size());
}

template <class T>
double Weights<T>::squares() const {
  double total = 0;
  for (std::size_t p = 0; p < pieces_.size(); ++p) {
    total += squares_[p] * (pieces_[p].is_weight ? 1 : 0);
  }
  return total;
}

template <class T>
LearnerState<T> Weights<T>::state() const {
  return {layout_.unpack(parameters_.data()), layout_.unpack(first_moments_.data()),
          layout_.unpack(second_moments_.data()), steps_};
}

template <class T>
void Weights<T>::restore(const LearnerState<T>& state) {
  parameters_ = layout_.pack(state.parameters);
  first_moments_ = layout_.pack(state.first_moments);
  second_moments_ = layout_.pack(state.second_moments);
  steps_ = state.steps;
  for (std::size_t p = 0; p < pieces_.size(); ++p) {
    const Piece& piece = pieces_[p];
    squares_[p] = layout_.kernel.gather({&parameters_[piece.offset]}, piece.stride, piece.extent);
    transpose(piece);
  }
}

template <class T>
template <class Work>
void Weights<T>::for_each_piece(Workers& workers, std::size_t threads, const Work& work) {
  workers.run(threads, [&](std::size_t part) {
    const FlushSubnormals flush;
    for (std::size_t p = 0; p < pieces_.size(); ++p) {
      const std::size_t place = pieces_[p].work_before * threads;
      if (place >= part * total_work_ && place < (part + 1) * total_work_) work(p, part);
    }
  });
}

template <class T>
void Weights<T>::transpose(const Piece& piece) {
  const Block& block = layout_.blocks[piece.block];
  const Slot& slot = layout_.layers[block.layer].transposed;
  if (!piece.is_weight || slot.columns == 0) return;
  layout_.kernel.transpose({&parameters_[piece.offset], piece.stride},
                           {&transposed_[slot.offset + piece.first_row], slot.stride},
                           {piece.extent.rows, round_up(block.columns, 4)});
}

template <class T>
double Weights<T>::gather(const Shards<T>& gradient, Workers& workers, std::size_t threads) {
  for_each_piece(workers, threads, [&](std::size_t p, std::size_t /*part*/) {
    const Piece& piece = pieces_[p];
    norms_[p] =
        layout_.kernel.gather({gradient.first + piece.offset, gradient.count, gradient.spacing},
                              piece.stride, piece.extent);
  });
  return std::accumulate(norms_.begin(), norms_.end(), 0.0);
}

template <class T>
std::vector<double> Weights<T>::gathered_sizes() const {
  std::vector<double> sizes(layout_.layers.size());
  for (std::size_t p = 0; p < pieces_.size(); ++p) {
    const Block& block = layout_.blocks[pieces_[p].block];
    if (pieces_[p].is_weight) sizes[block.layer] += norms_[p] / static_cast<double>(block.size());
  }
  for (double& size : sizes) size = std::sqrt(size);
  return sizes;
}

template <class T>
void Weights<T>::descend(Shards<T> gradient, const Pace& pace, double penalty, Workers& workers,
                         std::size_t threads, const Pass<T>* deferred) {
  auto rule = Rule<T>::of(descent_);
  if (descent_.clip > 0) {
    const double norm = std::sqrt(gather(gradient, workers, threads));
    rule.gradient_scale = static_cast<T>(std::min(1.0, descent_.clip / norm));
    gradient.count = 1;
  }
  const double rate = warm_rate(descent_, pace.rate, ++steps_);
  if (deferred != nullptr && piece_gradients_.size() < threads * largest_piece_)
    piece_gradients_.resize(threads * largest_piece_);
  for_each_piece(workers, threads, [&](std::size_t p, std::size_t part) {
    const Piece& piece = pieces_[p];
    const Block& block = layout_.blocks[piece.block];
    Shards<T> own{gradient.first + piece.offset, gradient.count, gradient.spacing};
    if (deferred != nullptr && (piece.is_weight || block.role == Role::bias)) {
      own = {&piece_gradients_[part * largest_piece_]};
      deferred->weigh_rows(block.layer,
                           piece.is_weight ? piece.first_row : layout_.shape.fan_in(block.layer),
                           piece.extent.rows, {own.first, piece.stride}, false);
    }
    squares_[p] = layout_.kernel.update(
        {.rule = rule.at(pace, rate, piece.pace, piece.is_weight ? penalty : 0),
         .parameters = &parameters_[piece.offset],
         .first_moments = &first_moments_[piece.offset],
         .second_moments = &second_moments_[piece.offset],
         .gradient = own,
         .stride = piece.stride,
         .extent = piece.extent});
    transpose(piece);
  });
}

template class Weights<float>;
template class Weights<double>;

}  // namespace saltus::cpu
