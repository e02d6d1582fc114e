#include "cpu/slicer.h"

#include <algorithm>

namespace saltus::cpu {

template <class T>
bool Slicer<T>::suits(const Layout<T>& layout, const Descent& descent) {
  constexpr std::size_t kLeastParameters = 16'000;
  constexpr std::size_t kFewRows = 16;  // too few to shard
  const std::size_t rows = descent.batch_size;
  const std::size_t parameters = parameter_count(layout.shape);
  std::size_t units = 0;
  for (const Layer& layer : layout.shape.layers) units += layer.units;
  // Slices exchange each row's values and deltas; shards, the parameters and their gradient.
  const bool pays = rows < kFewRows || (descent.alone && 4 * rows * units <= parameters);
  return pays && parameters >= kLeastParameters && rows <= block_rows(layout) && descent.clip == 0;
}

template <class T>
Slicer<T>::Slicer(const Layout<T>& layout, const Weights<T>& weights, const Objective& objective,
                  std::size_t batch_size, T* gradient)
    : weights_(weights),
      objective_(objective),
      gradient_(gradient),
      pass_(layout, batch_size, Use::deferring) {
  constexpr std::size_t kLeastWeights = 4096;  // to repay a round
  constexpr std::size_t kLeastWidth = 32;
  const Shape& shape = layout.shape;
  const auto add_layer = [&](typename Leg::Kind kind, std::size_t layer, std::size_t width) {
    const bool is_large = shape.fan_in(layer) * shape.layers[layer].units >= kLeastWeights;
    legs_.push_back({kind, layer, is_large && width >= kLeastWidth && !layout.is_turned(layer)});
  };
  legs_.push_back({Leg::begin});
  for (std::size_t layer = 0; layer < shape.layers.size(); ++layer)
    add_layer(Leg::forward, layer, shape.layers[layer].units);
  legs_.push_back({Leg::judge});
  for (std::size_t layer = shape.layers.size(); layer-- > 0;) {
    // The first layer has nothing to do, unless an embedding needs its deltas or it is turned.
    if (layer > 0 || shape.embedding || layout.is_turned(layer))
      add_layer(Leg::backward, layer, shape.fan_in(layer));
  }
  if (shape.embedding) legs_.push_back({Leg::end});
  for (std::size_t leg = 0; leg < legs_.size(); ++leg) {
    if (leg == 0 || legs_[leg].is_sliced || legs_[leg - 1].is_sliced) starts_.push_back(leg);
  }
  starts_.push_back(legs_.size());
}

template <class T>
void Slicer<T>::run(const Batch<T>& batch, std::size_t round, Share share, Losses& losses) {
  for (std::size_t leg = starts_[round]; leg < starts_[round + 1]; ++leg) {
    if (legs_[leg].is_sliced || share.part == 0)
      run_leg(batch, legs_[leg], legs_[leg].is_sliced ? share : Share(), losses);
  }
}

template <class T>
void Slicer<T>::run_leg(const Batch<T>& batch, Leg leg, Share share, Losses& losses) {
  const Tape<T> tape{weights_.parameters(), weights_.transposed(), gradient_};
  if (leg.kind == Leg::begin) {
    const RowSpan later = batch.order.subspan(batch.rows);
    pass_.load(*batch.examples, batch.order.first(batch.rows),
               later.first(std::min(batch.rows, later.size())));
    Noise<T> noise = batch.noise_of(0);
    pass_.begin(tape.parameters, noise);
  } else if (leg.kind == Leg::forward) {
    pass_.forward(tape.parameters, leg.layer, share);
  } else if (leg.kind == Leg::judge) {
    losses.add(0, pass_.judge(objective_, batch.scale()), batch, objective_, weights_);
  } else if (leg.kind == Leg::backward) {
    pass_.backward(tape, leg.layer, share);
  } else {
    pass_.end(tape);
  }
}

template class Slicer<float>;
template class Slicer<double>;

}  // namespace saltus::cpu
