#include "cpu/data_parallel.h"

#include <algorithm>
#include <bit>

namespace saltus::cpu {
namespace {

constexpr std::size_t kMostShards = 32;

// A shard needs enough work to outweigh moving its gradient between cores, and two barriers.
std::size_t shard_count(std::size_t parameters, std::size_t rows) {
  constexpr std::size_t kLeastWork = 60'000;  // rows × parameters
  constexpr std::size_t kMostMemory = 64'000'000;
  if (rows < (parameters < 16'000 ? 32 : 16)) return 1;
  const std::size_t most = std::min({std::max<std::size_t>(rows / 128, 2),
                                     rows * parameters / kLeastWork, kMostMemory / parameters});
  return std::bit_floor(std::clamp<std::size_t>(most, 1, kMostShards));
}

// Beside other networks, the shards may well all run on one thread, so they must cost it little.
std::size_t shared_shard_count(std::size_t parameters, const OptimizerSettings& settings) {
  constexpr std::size_t kLeastWork = 1'200'000;
  return std::clamp<std::size_t>(
      std::min(settings.batch_size / 32, settings.batch_size * parameters / kLeastWork), 1,
      settings.shards);
}

// Most batches are one shard and one block, and a division is a fair part of a tiny one's time.
std::size_t divided_up(std::size_t count, std::size_t by) {
  return by == 1 ? count : count <= by ? 1 : (count + by - 1) / by;
}

}  // namespace

template <class T>
DataParallel<T>::DataParallel(const Layout<T>& layout, const Weights<T>& weights,
                              const Objective& objective, const OptimizerSettings& settings,
                              bool may_cut)
    : layout_(layout),
      weights_(weights),
      objective_(objective),
      precision_(settings.precision),
      count_(may_cut ? shard_count(parameter_count(layout.shape), settings.batch_size)
                     : shared_shard_count(parameter_count(layout.shape), settings)),
      height_(divided_up(settings.batch_size, count_)),
      gradients_(count_ * layout.size) {}

// A loss alone needs no memory for gradients, and is mostly over many batches' rows.
template <class T>
std::size_t DataParallel<T>::count(std::size_t rows, Goal goal) const {
  if (goal == Goal::gradient) return std::min(count_, rows);
  constexpr std::size_t kLeastRows = 72;
  return std::bit_floor(std::clamp<std::size_t>(rows / kLeastRows, 1, kMostShards));
}

template <class T>
void DataParallel<T>::make_room(std::size_t parts) {
  while (passes_.size() < parts) {
    passes_.push_back(std::make_unique<Pass<T>>(layout_, std::max<std::size_t>(height_, 16),
                                                Use::training, precision_));
  }
}

template <class T>
void DataParallel<T>::run(const Batch<T>& batch, Goal goal, Share share, Losses& losses) {
  if (share.parts > 1) weights_.prefetch();
  for (std::size_t shard = share.part; shard < count(batch.rows, goal); shard += share.parts) {
    losses.add(shard, run_shard(batch, goal, shard, *passes_[share.part]), batch, objective_,
               weights_);
  }
}

template <class T>
double DataParallel<T>::run_shard(const Batch<T>& batch, Goal goal, std::size_t shard,
                                  Pass<T>& pass) {
  const std::size_t shards = count(batch.rows, goal);
  const std::size_t begin = shard == 0 ? 0 : divided_up(batch.rows * shard, shards);
  const std::size_t end = divided_up(batch.rows * (shard + 1), shards);
  const std::size_t height = divided_up(end - begin, divided_up(end - begin, pass.capacity()));
  DropoutNoise<T> noise = batch.noise_of(shard);
  double total = 0;
  for (std::size_t first = begin; first < end; first += height) {
    const std::size_t rows = std::min(height, end - first);
    // This thread's next block: further on in the shard, or at its start in the next batch.
    const RowSpan later = batch.order.subspan(
        std::min(first + rows < end ? first + rows : begin + batch.rows, batch.order.size()));
    pass.load(*batch.examples, batch.order.subspan(first, rows),
              later.first(std::min(height, later.size())));
    const Tape<T> tape{weights_.parameters(), weights_.transposed(),
                       &gradients_[shard * layout_.size], first > begin};
    const std::size_t layers = layout_.layers.size();
    pass.begin(tape.parameters, noise);
    for (std::size_t layer = 0; layer < layers; ++layer) pass.forward(tape.parameters, layer);
    total += pass.loss_and_deltas(objective_, batch.scale());
    if (goal == Goal::loss) continue;
    for (std::size_t layer = layers; layer-- > 0;) pass.backward(tape, layer);
    pass.end(tape);
  }
  return total;
}

template class DataParallel<float>;
template class DataParallel<double>;

}  // namespace saltus::cpu
