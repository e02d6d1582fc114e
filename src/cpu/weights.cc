#include "cpu/weights.h"

#include <cmath>

namespace saltus::cpu {

template <class T>
Weights<T>::Weights(const Layout<T>& layout, const OptimizerSettings& settings)
    : layout_(layout),
      rule_(Rule<T>::of(settings)),
      clip_(settings.clip),
      transposed_(layout.transposed_size) {
  for (std::size_t b = 0; b < layout.blocks.size(); ++b) {
    const Block& block = layout.blocks[b];
    const Slot& slot = layout.slots[b];
    const Slot& transposed = layout.layers[block.layer].transposed;
    const bool is_weight = block.role == Role::weight;
    const std::size_t rows = layout.is_transposed(block) ? block.columns : block.rows;
    // Sixteen rows fill whole cache lines of the transpose, so threads share none.
    const std::size_t height = round_up(1023 / slot.columns + 1, 16);
    for (std::size_t row = 0; row < rows; row += height) {
      Piece piece{.block = b,
                  .first_row = row,
                  .offset = slot.offset + row * slot.stride,
                  .stride = slot.stride,
                  .extent = {std::min(height, rows - row), slot.columns},
                  .rates = block_rates(settings, b, block.role),
                  .is_weight = is_weight,
                  .is_deferrable =
                      (is_weight || block.role == Role::bias) && !layout.is_transposed(block.layer),
                  .place = static_cast<double>(row + std::min(row + height, rows)) /
                           static_cast<double>(2 * rows)};
      if (is_weight && transposed.columns > 0)
        piece.transposed = {&transposed_[transposed.offset + row], transposed.stride};
      pieces_.push_back(piece);
      largest_piece_ =
          std::max(largest_piece_, round_up(piece.extent.rows * slot.stride, kCacheLine));
    }
  }
  squares_.resize(pieces_.size());
  if (const auto& [lows, highs] = settings.bounds; !lows.empty()) {
    lows_ = layout.pack(std::vector<T>(lows.begin(), lows.end()));
    highs_ = layout.pack(std::vector<T>(highs.begin(), highs.end()));
  }
}

template <class T>
void Weights<T>::prefetch() const {
  constexpr std::size_t kMostBytes = 16384;
  if (layout_.size * sizeof(T) > kMostBytes) return;
  for (std::size_t i = 0; i < layout_.size; i += kCacheLine / sizeof(T))
    __builtin_prefetch(&parameters_[i], 0, 2);
}

template <class T>
double Weights<T>::squares() const {
  double total = 0;
  for (std::size_t p = 0; p < pieces_.size(); ++p) {
    total += squares_[p].parameters * (pieces_[p].is_weight ? 1 : 0);
  }
  return total;
}

template <class T>
LearnerState<T> Weights<T>::state(std::uint64_t steps) const {
  return {layout_.unpack(parameters_.data()), layout_.unpack(first_moments_.data()),
          layout_.unpack(second_moments_.data()), steps};
}

template <class T>
void Weights<T>::restore(const LearnerState<T>& state) {
  parameters_ = layout_.pack(state.parameters);
  first_moments_ = layout_.pack(state.first_moments);
  second_moments_ = layout_.pack(state.second_moments);
  for_each_piece({}, [&](const Piece& piece, Squares& squares) {
    squares.parameters =
        layout_.kernel.gather({&parameters_[piece.offset]}, piece.stride, piece.extent);
    transpose(piece);
  });
}

template <class T>
template <class Work>
void Weights<T>::for_each_piece(Share share, const Work& work) {
  for (std::size_t p = 0; p < pieces_.size(); ++p) {
    if (static_cast<std::size_t>(pieces_[p].place * static_cast<double>(share.parts)) == share.part)
      work(pieces_[p], squares_[p]);
  }
}

template <class T>
void Weights<T>::confine(const Piece& piece) {
  if (lows_.empty()) return;
  for (std::size_t i = piece.offset; i < piece.offset + piece.extent.rows * piece.stride; ++i)
    parameters_[i] = std::min(std::max(parameters_[i], lows_[i]), highs_[i]);
}

template <class T>
void Weights<T>::transpose(const Piece& piece) {
  if (piece.transposed.data == nullptr) return;
  layout_.kernel.transpose({&parameters_[piece.offset], piece.stride}, piece.transposed,
                           {piece.extent.rows, piece.extent.columns});
}

template <class T>
void Weights<T>::gather(const Shards<T>& gradient, Share share) {
  for_each_piece(share, [&](const Piece& piece, Squares& squares) {
    squares.gradient =
        layout_.kernel.gather({gradient.first + piece.offset, gradient.count, gradient.spacing},
                              piece.stride, piece.extent);
  });
}

template <class T>
std::vector<double> Weights<T>::gathered_sizes() const {
  std::vector<double> sizes(layout_.layers.size());
  for (std::size_t p = 0; p < pieces_.size(); ++p) {
    const Block& block = layout_.blocks[pieces_[p].block];
    if (pieces_[p].is_weight)
      sizes[block.layer] += squares_[p].gradient / static_cast<double>(block.size());
  }
  for (double& size : sizes) size = std::sqrt(size);
  return sizes;
}

template <class T>
void Weights<T>::descend(const Shards<T>& gradient, const OptimizerStep& update, Share share,
                         const Pass<T>* deferred) {
  Rule<T> rule = rule_;
  if (clip_ > 0) {
    double total = 0;
    for (const Squares& squares : squares_) total += squares.gradient;
    rule.gradient_scale = static_cast<T>(std::min(1.0, clip_ / std::sqrt(total)));
  }
  for_each_piece(share, [&](const Piece& piece, Squares& squares) {
    Shards<T> own{gradient.first + piece.offset, gradient.count, gradient.spacing};
    if (deferred != nullptr && piece.is_deferrable) {
      const std::size_t layer = layout_.blocks[piece.block].layer;
      own = {&piece_gradients_[share.part * largest_piece_]};
      deferred->weight_gradient_rows(
          layer, piece.is_weight ? piece.first_row : layout_.shape.fan_in(layer), piece.extent.rows,
          {own.first, piece.stride}, false);
    }
    squares.parameters =
        layout_.kernel.update({.rule = rule.at(update.rates, update.rate, piece.rates,
                                               piece.is_weight ? update.penalty : 0),
                               .parameters = &parameters_[piece.offset],
                               .first_moments = &first_moments_[piece.offset],
                               .second_moments = &second_moments_[piece.offset],
                               .gradient = own,
                               .stride = piece.stride,
                               .extent = piece.extent,
                               .sums_squares = update.sums_squares});
    confine(piece);
    transpose(piece);
  });
}

template class Weights<float>;
template class Weights<double>;

}  // namespace saltus::cpu
