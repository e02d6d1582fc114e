#include "cpu/learner.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/clock.h"
#include "base/step_barrier.h"
#include "cpu/subnormals.h"

namespace saltus {
namespace cpu {

template <class T>
CpuLearner<T>::CpuLearner(const Shape& shape, const Objective& objective,
                          const OptimizerSettings& settings, const LearnerState<T>& start)
    : layout_(shape),
      objective_(objective),
      settings_(settings),
      weights_(layout_, settings),
      data_parallel_(layout_, weights_, objective, settings,
                     settings.alone && !UnitParallel<T>::suits(layout_, settings)),
      steps_(start.steps),
      losses_(data_parallel_.count()) {
  weights_.restore(start);
  if (UnitParallel<T>::suits(layout_, settings))
    unit_parallel_.emplace(layout_, weights_, objective, settings.batch_size,
                           data_parallel_.gradient(1).first);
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
  const std::size_t batches = epoch.order.size() / settings_.batch_size;
  advance(examples, epoch, batches / 2 * settings_.batch_size, workers);
}

template <class T>
EpochResult CpuLearner<T>::train(const Examples<T>& examples, const Epoch& epoch,
                                 Workers& workers) {
  advance(examples, epoch, epoch.order.size(), workers);
  const std::size_t done = std::exchange(done_, 0);
  if (has_diverged()) return {NAN, false};
  return {losses_.total() / static_cast<double>(done), done == epoch.order.size(), gradient_sizes_};
}

// Trains until the epoch has covered `rows` rows. After each queue of steps it checks for
// divergence, and whether the caller wants to stop.
template <class T>
void CpuLearner<T>::advance(const Examples<T>& examples, const Epoch& epoch, std::size_t rows,
                            Workers& workers) {
  constexpr std::size_t kQueuedWork = 50'000'000;  // rows × parameters
  constexpr std::size_t kMostSteps = 1024;
  const std::size_t steps =
      std::min(kQueuedWork / (layout_.size * settings_.batch_size) + 1, kMostSteps);
  if (done_ == 0) {
    losses_ = Losses(data_parallel_.count());
    noise_.clear();
    gradient_sizes_.clear();
  }
  while (done_ < rows) {
    if (done_ > 0 && (has_diverged() || (epoch.should_stop && epoch.should_stop()))) return;
    const bool records_gradients = epoch.records_gradients && done_ == 0;
    const std::size_t some =
        std::min(settings_.batch_size * (records_gradients ? 1 : steps), rows - done_);
    plan(examples, epoch, some);
    take_steps(some, records_gradients, workers);
    done_ += some;
  }
}

template <class T>
void CpuLearner<T>::plan(const Examples<T>& examples, const Epoch& epoch, std::size_t rows) {
  queued_.clear();
  const std::size_t end = done_ + rows;
  for (std::size_t first = done_; first < end; first += settings_.batch_size) {
    const StepRates rates = epoch.rates(steps_++);
    Batch<T> batch =
        batch_of(examples, epoch.order.subspan(first), std::min(settings_.batch_size, end - first));
    if (rates.dropout > 0) {
      batch.noise = {static_cast<T>(rates.dropout), noise_table(epoch.random),
                     epoch.random.fork(first)};
    }
    queued_.push_back({batch,
                       {.rates = rates,
                        .rate = bias_corrected_rate(settings_, rates.rate, steps_),
                        .penalty = objective_.penalty / batch.divisor,
                        .sums_squares = objective_.penalty > 0 || first + batch.rows == end}});
  }
}

template <class T>
const T* CpuLearner<T>::noise_table(Random random) {
  if (noise_.empty()) {
    std::size_t widest = 0;
    for (const Layer& layer : layout_.shape.layers) widest = std::max(widest, layer.units);
    noise_.resize(DropoutNoise<T>::kOffsets + layout_.pad(widest));
    // Evenly spread and then shuffled, so that the share dropped is just the rate.
    const auto size = static_cast<T>(noise_.size());
    for (std::size_t i = 0; i < noise_.size(); ++i) noise_[i] = (static_cast<T>(i) + T{0.5}) / size;
    random.shuffle(noise_);
  }
  return noise_.data();
}

// Runs the queued steps, which cover `rows` rows, on one thread or several, whichever is faster.
template <class T>
void CpuLearner<T>::take_steps(std::size_t rows, bool records_gradients, Workers& workers) {
  constexpr std::size_t kLeastSlice = 8'000;     // parameters
  constexpr std::size_t kLongStep = 20'000'000;  // rows × parameters; threads always pay for it
  const bool slices = unit_parallel_ && !records_gradients;
  const std::size_t most =
      std::min(workers.threads(), slices ? layout_.size / kLeastSlice : data_parallel_.count());
  const bool may_choose =
      most > 1 && layout_.size * settings_.batch_size < kLongStep && !records_gradients;
  const std::size_t parts = may_choose && !choice_.shares() ? 1 : most;
  const Stopwatch clock;
  if (slices) {
    take_sliced(*unit_parallel_, parts, workers);
  } else {
    take_sharded(parts, records_gradients || settings_.clip > 0, workers);
  }
  if (may_choose) choice_.record(clock.seconds() / static_cast<double>(rows));
  if (records_gradients) gradient_sizes_ = weights_.gathered_sizes();
}

// Calls work(step, phase, share) for each phase of each queued step.
template <class T>
template <class Work>
void CpuLearner<T>::run_phases(std::size_t parts, std::size_t phases, Workers& workers,
                               const Work& work) {
  StepBarrier barrier(parts);
  workers.run(parts, [&](std::size_t own) {
    const FlushSubnormals flush;
    barrier.run(own, queued_.size() * phases, [&](std::size_t phase, std::size_t part) {
      work(queued_[phase / phases], phase % phases, Share{part, parts});
    });
  });
}

// The phases are each shard's gradient, then their sum if `gathers`, then the optimiser.
template <class T>
void CpuLearner<T>::take_sharded(std::size_t parts, bool gathers, Workers& workers) {
  data_parallel_.make_room(parts);
  run_phases(parts, gathers ? 3 : 2, workers,
             [&](const Step& step, std::size_t phase, Share share) {
               if (phase == 0)
                 return data_parallel_.run(step.batch, Goal::gradient, share, losses_);
               Shards<T> gradient = data_parallel_.gradient(step.batch.rows);
               if (gathers && phase == 1) return weights_.gather(gradient, share);
               if (gathers) gradient.count = 1;
               weights_.descend(gradient, step.update, share, nullptr);
             });
}

template <class T>
void CpuLearner<T>::take_sliced(UnitParallel<T>& unit_parallel, std::size_t parts,
                                Workers& workers) {
  weights_.make_room(parts);
  run_phases(parts, unit_parallel.phases() + 1, workers,
             [&](const Step& step, std::size_t phase, Share share) {
               if (phase < unit_parallel.phases())
                 return unit_parallel.run(step.batch, phase, share, losses_);
               weights_.descend(data_parallel_.gradient(1), step.update, share,
                                &unit_parallel.pass());
             });
}

template <class T>
double CpuLearner<T>::run_once(const Batch<T>& batch, Goal goal, Workers& workers) {
  const std::size_t shards = data_parallel_.count(batch.rows, goal);
  const std::size_t parts = std::min(shards, workers.threads());
  Losses losses(shards);
  data_parallel_.make_room(parts);
  workers.run(parts, [&](std::size_t part) {
    const FlushSubnormals flush;
    data_parallel_.run(batch, goal, {part, parts}, losses);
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
  weights_.gather(data_parallel_.gradient(batch.rows), {});
  const std::vector<T> flat = layout_.unpack(data_parallel_.gradient(batch.rows).first);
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
                                         const OptimizerSettings& settings,
                                         const LearnerState<T>& start) {
  return std::make_unique<cpu::CpuLearner<T>>(shape, objective, settings, start);
}

template std::unique_ptr<Learner<float>> make_learner(const Shape&, const Objective&,
                                                      const OptimizerSettings&,
                                                      const LearnerState<float>&);
template std::unique_ptr<Learner<double>> make_learner(const Shape&, const Objective&,
                                                       const OptimizerSettings&,
                                                       const LearnerState<double>&);

}  // namespace saltus
