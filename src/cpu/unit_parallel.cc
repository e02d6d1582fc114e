#include "cpu/unit_parallel.h"

#include <algorithm>

namespace saltus::cpu {

template <class T>
bool UnitParallel<T>::suits(const Layout<T>& layout, const OptimizerSettings& settings) {
  constexpr std::size_t kLeastParameters = 16'000;
  constexpr std::size_t kFewRows = 16;  // too few to shard
  const std::size_t rows = settings.batch_size;
  const std::size_t parameters = parameter_count(layout.shape);
  std::size_t units = 0;
  for (const Layer& layer : layout.shape.layers) units += layer.units;
  // Slices exchange each row's values and deltas; shards, the parameters and their gradient.
  const bool pays = rows < kFewRows || (settings.alone && 4 * rows * units <= parameters);
  return pays && parameters >= kLeastParameters && rows <= block_rows(layout) && settings.clip == 0;
}

template <class T>
UnitParallel<T>::UnitParallel(const Layout<T>& layout, const Weights<T>& weights,
                              const Objective& objective, std::size_t batch_size, T* gradient)
    : weights_(weights),
      objective_(objective),
      gradient_(gradient),
      pass_(layout, batch_size, Use::deferring) {
  constexpr std::size_t kLeastWeights = 4096;  // to outweigh a barrier
  constexpr std::size_t kLeastWidth = 32;
  const Shape& shape = layout.shape;
  const auto add_layer = [&](typename Call::Kind kind, std::size_t layer, std::size_t width) {
    const bool is_large = shape.fan_in(layer) * shape.layers[layer].units >= kLeastWeights;
    calls_.push_back(
        {kind, layer, is_large && width >= kLeastWidth && !layout.is_transposed(layer)});
  };
  calls_.push_back({Call::begin});
  for (std::size_t layer = 0; layer < shape.layers.size(); ++layer)
    add_layer(Call::forward, layer, shape.layers[layer].units);
  calls_.push_back({Call::loss_and_deltas});
  for (std::size_t layer = shape.layers.size(); layer-- > 0;) {
    // The first layer has nothing to do, unless an embedding needs its deltas or it is transposed.
    if (layer > 0 || shape.embedding || layout.is_transposed(layer))
      add_layer(Call::backward, layer, shape.fan_in(layer));
  }
  if (shape.embedding) calls_.push_back({Call::end});
  for (std::size_t call = 0; call < calls_.size(); ++call) {
    if (call == 0 || calls_[call].is_sliced || calls_[call - 1].is_sliced) starts_.push_back(call);
  }
  starts_.push_back(calls_.size());
}

template <class T>
void UnitParallel<T>::run(const Batch<T>& batch, std::size_t phase, Share share, Losses& losses) {
  for (std::size_t call = starts_[phase]; call < starts_[phase + 1]; ++call) {
    if (calls_[call].is_sliced || share.part == 0)
      run_call(batch, calls_[call], calls_[call].is_sliced ? share : Share(), losses);
  }
}

template <class T>
void UnitParallel<T>::run_call(const Batch<T>& batch, Call call, Share share, Losses& losses) {
  const Tape<T> tape{weights_.parameters(), weights_.transposed(), gradient_};
  if (call.kind == Call::begin) {
    const RowSpan later = batch.order.subspan(batch.rows);
    pass_.load(*batch.examples, batch.order.first(batch.rows),
               later.first(std::min(batch.rows, later.size())));
    DropoutNoise<T> noise = batch.noise_of(0);
    pass_.begin(tape.parameters, noise);
  } else if (call.kind == Call::forward) {
    pass_.forward(tape.parameters, call.layer, share);
  } else if (call.kind == Call::loss_and_deltas) {
    losses.add(0, pass_.loss_and_deltas(objective_, batch.scale()), batch, objective_, weights_);
  } else if (call.kind == Call::backward) {
    pass_.backward(tape, call.layer, share);
  } else {
    pass_.end(tape);
  }
}

template class UnitParallel<float>;
template class UnitParallel<double>;

}  // namespace saltus::cpu
