#include "cpu/learner.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/clock.h"
#include "base/relay.h"
#include "cpu/subnormals.h"

namespace saltus {
namespace cpu {

template <class T>
CpuLearner<T>::CpuLearner(const Shape& shape, const Objective& objective, const Descent& descent,
                          const LearnerState<T>& start)
    : layout_(shape),
      objective_(objective),
      descent_(descent),
      weights_(layout_, descent),
      sharder_(layout_, weights_, objective, descent.batch_size,
               descent.alone && !Slicer<T>::suits(layout_, descent)),
      steps_(start.steps),
      losses_(sharder_.count()) {
  weights_.restore(start);
  if (Slicer<T>::suits(layout_, descent))
    slicer_.emplace(layout_, weights_, objective, descent.batch_size, sharder_.gradient(1).first);
}

template <class T>
void CpuLearner<T>::restore(const LearnerState<T>& state) {
  weights_.restore(state);
  steps_ = state.steps;
  done_ = 0;
}

template <class T>
Batch<T> CpuLearner<T>::batch_of(const Examples<T>& examples, RowSpan order,
                                 std::size_t rows) const {
  if (!objective_.over_total_weight || examples.weights == nullptr)
    return {&examples, order, rows, static_cast<double>(rows)};
  double total = 0;
  for (const std::uint32_t row : order.first(rows)) total += examples.weights[row];
  // A weightless batch has no loss and no gradient.
  return {&examples, order, rows, total > 0 ? total : INFINITY};
}

template <class T>
bool CpuLearner<T>::has_diverged() const {
  return !std::isfinite(losses_.total() + weights_.squares());
}

template <class T>
void CpuLearner<T>::train_half(const Examples<T>& examples, const Epoch& epoch, Workers& workers) {
  const std::size_t batches = epoch.order.size() / descent_.batch_size;
  advance(examples, epoch, batches / 2 * descent_.batch_size, workers);
}

template <class T>
EpochResult CpuLearner<T>::train(const Examples<T>& examples, const Epoch& epoch,
                                 Workers& workers) {
  advance(examples, epoch, epoch.order.size(), workers);
  const std::size_t done = std::exchange(done_, 0);
  if (has_diverged()) return {NAN, false};
  return {losses_.total() / static_cast<double>(done), done == epoch.order.size(), measured_};
}

// Goes on until the epoch has had so many `rows`. Between stretches it looks at the loss, and at
// the caller's wish to stop.
template <class T>
void CpuLearner<T>::advance(const Examples<T>& examples, const Epoch& epoch, std::size_t rows,
                            Workers& workers) {
  constexpr std::size_t kStretchWork = 50'000'000;  // rows × parameters
  constexpr std::size_t kMostSteps = 1024;
  const std::size_t steps =
      std::min(kStretchWork / (layout_.size * descent_.batch_size) + 1, kMostSteps);
  if (done_ == 0) {
    losses_ = Losses(sharder_.count());
    noise_.clear();
    measured_.clear();
  }
  while (done_ < rows) {
    if (done_ > 0 && (has_diverged() || (epoch.should_stop && epoch.should_stop()))) return;
    const bool measures = epoch.measures && done_ == 0;
    const std::size_t some = std::min(descent_.batch_size * (measures ? 1 : steps), rows - done_);
    plan(examples, epoch, some);
    take_steps(some, measures, workers);
    done_ += some;
  }
}

template <class T>
void CpuLearner<T>::plan(const Examples<T>& examples, const Epoch& epoch, std::size_t rows) {
  stretch_.clear();
  const std::size_t end = done_ + rows;
  for (std::size_t first = done_; first < end; first += descent_.batch_size) {
    const Pace pace = epoch.pace(steps_++);
    Batch<T> batch =
        batch_of(examples, epoch.order.subspan(first), std::min(descent_.batch_size, end - first));
    if (pace.dropout > 0) {
      batch.noise = {static_cast<T>(pace.dropout), noise_table(epoch.random),
                     epoch.random.fork(first)};
    }
    stretch_.push_back({batch,
                        {.pace = pace,
                         .rate = warm_rate(descent_, pace.rate, steps_),
                         .penalty = objective_.penalty / batch.divisor,
                         .sums_squares = objective_.penalty > 0 || first + batch.rows == end}});
  }
}

template <class T>
const T* CpuLearner<T>::noise_table(Random random) {
  if (noise_.empty()) {
    std::size_t widest = 0;
    for (const Layer& layer : layout_.shape.layers) widest = std::max(widest, layer.units);
    noise_.resize(Noise<T>::kOffsets + layout_.pad(widest));
    // Evenly spread and then shuffled, so that the share dropped is just the rate.
    const auto size = static_cast<T>(noise_.size());
    for (std::size_t i = 0; i < noise_.size(); ++i) noise_[i] = (static_cast<T>(i) + T{0.5}) / size;
    random.shuffle(noise_);
  }
  return noise_.data();
}

// Those of the stretch, which has so many `rows`, on as many threads as pay.
template <class T>
void CpuLearner<T>::take_steps(std::size_t rows, bool measures, Workers& workers) {
  constexpr std::size_t kLeastSlice = 8'000;     // parameters
  constexpr std::size_t kLongStep = 20'000'000;  // rows × parameters; threads always pay for it
  const bool slices = slicer_ && !measures;
  const std::size_t most =
      std::min(workers.threads(), slices ? layout_.size / kLeastSlice : sharder_.count());
  const bool may_choose = most > 1 && layout_.size * descent_.batch_size < kLongStep && !measures;
  const std::size_t parts = may_choose && !choice_.shares() ? 1 : most;
  const Stopwatch clock;
  if (slices) {
    take_sliced(*slicer_, parts, workers);
  } else {
    take_sharded(parts, measures || descent_.clip > 0, workers);
  }
  if (may_choose) choice_.record(clock.seconds() / static_cast<double>(rows));
  if (measures) measured_ = weights_.gathered_sizes();
}

// Calls work(step, round, share) for so many `rounds` of each step in the stretch.
template <class T>
template <class Work>
void CpuLearner<T>::relay_steps(std::size_t parts, std::size_t rounds, Workers& workers,
                                const Work& work) {
  Relay relay(parts);
  workers.run(parts, [&](std::size_t own) {
    const FlushSubnormals flush;
    relay.run(own, stretch_.size() * rounds, [&](std::size_t round, std::size_t part) {
      work(stretch_[round / rounds], round % rounds, Share{part, parts});
    });
  });
}

// The shards, then perhaps the gathering of their gradients, then the optimiser.
template <class T>
void CpuLearner<T>::take_sharded(std::size_t parts, bool gathers, Workers& workers) {
  sharder_.make_room(parts);
  relay_steps(parts, gathers ? 3 : 2, workers,
              [&](const Step& step, std::size_t round, Share share) {
                if (round == 0) return sharder_.run(step.batch, Goal::gradient, share, losses_);
                Shards<T> gradient = sharder_.gradient(step.batch.rows);
                if (gathers && round == 1) return weights_.gather(gradient, share);
                if (gathers) gradient.count = 1;
                weights_.descend(gradient, step.move, share, nullptr);
              });
}

template <class T>
void CpuLearner<T>::take_sliced(Slicer<T>& slicer, std::size_t parts, Workers& workers) {
  weights_.make_room(parts);
  relay_steps(parts, slicer.rounds() + 1, workers,
              [&](const Step& step, std::size_t round, Share share) {
                if (round < slicer.rounds()) return slicer.run(step.batch, round, share, losses_);
                weights_.descend(sharder_.gradient(1), step.move, share, &slicer.pass());
              });
}

template <class T>
double CpuLearner<T>::run_once(const Batch<T>& batch, Goal goal, Workers& workers) {
  const std::size_t shards = sharder_.count(batch.rows, goal);
  const std::size_t parts = std::min(shards, workers.threads());
  Losses losses(shards);
  sharder_.make_room(parts);
  workers.run(parts, [&](std::size_t part) {
    const FlushSubnormals flush;
    sharder_.run(batch, goal, {part, parts}, losses);
  });
  return losses.total() / static_cast<double>(batch.rows);
}

template <class T>
double CpuLearner<T>::loss(const Examples<T>& examples, RowSpan rows, Workers& workers) {
  return run_once(batch_of(examples, rows, rows.size()), Goal::loss, workers);
}

template <class T>
double CpuLearner<T>::gradient(const Examples<T>& examples, RowSpan rows, std::span<T> gradient,
                               Workers& workers) {
  const Batch<T> batch = batch_of(examples, rows, rows.size());
  const double value = run_once(batch, Goal::gradient, workers);
  weights_.gather(sharder_.gradient(batch.rows), {});
  const std::vector<T> flat = layout_.unpack(sharder_.gradient(batch.rows).first);
  const std::vector<T> at = parameters();
  for (const Block& block : layout_.blocks) {
    const T l2 = block.role == Role::weight ? objective_.penalty / batch.divisor : 0;
    for (std::size_t i = block.offset; i < block.offset + block.size(); ++i)
      gradient[i] = flat[i] + l2 * at[i];
  }
  return value;
}

template class CpuLearner<float>;
template class CpuLearner<double>;

}  // namespace cpu

template <class T>
std::unique_ptr<Learner<T>> make_learner(const Shape& shape, const Objective& objective,
                                         const Descent& descent, const LearnerState<T>& start) {
  return std::make_unique<cpu::CpuLearner<T>>(shape, objective, descent, start);
}

template std::unique_ptr<Learner<float>> make_learner(const Shape&, const Objective&,
                                                      const Descent&, const LearnerState<float>&);
template std::unique_ptr<Learner<double>> make_learner(const Shape&, const Objective&,
                                                       const Descent&, const LearnerState<double>&);

}  // namespace saltus
