// A batch is cut into shards, each with a gradient of its own. The cut depends on the shapes alone
// and shards are added in order, so the threads that they ran on leave no trace.
#include "cpu/learner.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/clock.h"
#include "base/relay.h"
#include "cpu/pass.h"
#include "cpu/subnormals.h"
#include "cpu/thread_choice.h"
#include "cpu/weights.h"
#include "engine.h"

namespace saltus {
namespace {

using namespace cpu;

constexpr std::size_t kLeastRowsToShard = 32;
// With fewer rows than that, the optimiser is most of a step, and threads share it instead.
constexpr std::size_t kLeastToDefer = 16'000;  // parameters

// A shard must repay the traffic of its gradient, and two hand-overs between threads.
std::size_t shard_count(std::size_t parameters, const Descent& descent) {
  constexpr std::size_t kLeastWork = 60'000;  // rows × parameters
  constexpr std::size_t kMostMemory = 64'000'000;
  const std::size_t rows = descent.batch_size;
  if (!descent.alone || rows < kLeastRowsToShard) return 1;
  const std::size_t most = std::min({std::max<std::size_t>(rows / 128, 2),
                                     rows * parameters / kLeastWork, kMostMemory / parameters});
  return std::bit_floor(std::clamp<std::size_t>(most, 1, 32));
}

struct alignas(2 * kCacheLine) ShardLoss {
  double value = 0;
};

double total_of(const std::vector<ShardLoss>& losses) {
  double total = 0;
  for (const ShardLoss& loss : losses) total += loss.value;
  return total;
}

template <class T>
class CpuLearner final : public Learner<T> {
 public:
  CpuLearner(const Shape& shape, const Objective& objective, const Descent& descent)
      : layout_(shape),
        objective_(objective),
        descent_(descent),
        defers_(descent.batch_size < kLeastRowsToShard && layout_.size >= kLeastToDefer &&
                descent.clip == 0),
        weights_(layout_, descent),
        losses_(shard_count(parameter_count(shape), descent)),
        gradients_(losses_.size() * layout_.size) {}

  EpochResult train(const Examples<T>& examples, const Epoch& epoch, Workers& workers) override {
    std::size_t done = 0;
    return advance(examples, epoch, done, epoch.order.size(), workers);
  }

  /// Goes on with an epoch that has had `done` rows, to the end of the batch that reaches `wanted`.
  EpochResult advance(const Examples<T>& examples, const Epoch& epoch, std::size_t& done,
                      std::size_t wanted, Workers& workers) {
    const std::size_t last = std::min(round_up(wanted, descent_.batch_size), epoch.order.size());
    if (done == 0) {
      noise_.clear();
      std::fill(losses_.begin(), losses_.end(), ShardLoss());
    }
    while (done < last && !(done > 0 && epoch.should_stop && epoch.should_stop())) {
      const bool measures = epoch.measures && done == 0;
      const std::size_t rows =
          std::min(descent_.batch_size * (measures ? 1 : stretch()), last - done);
      plan(examples, epoch, done, done + rows);
      take_steps(examples, rows, measures, workers);
      if (measures) measured_ = weights_.gathered_sizes();
      done += rows;
      if (!std::isfinite(total_of(losses_) + weights_.squares())) return {NAN, false};
    }
    return {total_of(losses_) / static_cast<double>(done), done == epoch.order.size(),
            epoch.measures ? measured_ : std::vector<double>()};
  }

  double loss(const Examples<T>& examples, RowSpan rows, Workers& workers) override {
    return run_once(examples, {rows, rows.size(), divisor(examples, rows)}, Goal::loss, workers);
  }

  double gradient(const Examples<T>& examples, RowSpan rows, std::span<T> gradient,
                  Workers& workers) override {
    const Batch batch{rows, rows.size(), divisor(examples, rows)};
    const double value = run_once(examples, batch, Goal::gradient, workers);
    weights_.gather(shards(batch), {});
    const std::vector<T> flat = layout_.unpack(gradients_.data());
    const std::vector<T> at = parameters();
    for (const Block& block : layout_.blocks) {
      const T l2 = block.role == Role::weight ? objective_.penalty / batch.divisor : 0;
      for (std::size_t i = block.offset; i < block.offset + block.size(); ++i) {
        gradient[i] = flat[i] + l2 * at[i];
      }
    }
    return value;
  }

  std::vector<T> parameters() const override { return layout_.unpack(weights_.parameters()); }
  LearnerState<T> state() const override { return weights_.state(steps_); }
  void restore(const LearnerState<T>& state) override {
    weights_.restore(state);
    steps_ = state.steps;
  }

 private:
  struct Batch {
    RowSpan order;  // the batch's rows, then those of later batches
    std::size_t rows;
    double divisor;
    Noise<T> noise{};
    Move move{};
  };
  enum class Goal { loss, gradient, deferred_gradient };

  /// The steps between two looks at the clock, the loss and the caller's wish to stop.
  std::size_t stretch() const {
    constexpr std::size_t kWork = 50'000'000;  // rows × parameters
    return std::min<std::size_t>(kWork / (layout_.size * descent_.batch_size) + 1, 1024);
  }

  double divisor(const Examples<T>& examples, RowSpan rows) const {
    if (!objective_.over_total_weight || examples.weights == nullptr) {
      return static_cast<double>(rows.size());
    }
    double total = 0;
    for (const std::uint32_t row : rows) total += examples.weights[row];
    return total > 0 ? total : INFINITY;  // a weightless batch has no loss and no gradient
  }

  Shards<T> shards(const Batch& batch) {
    return {gradients_.data(), std::min(losses_.size(), batch.rows), layout_.size};
  }

  const T* noise_table(Random random) {
    if (noise_.empty()) {
      std::size_t widest = 0;
      for (const Layer& layer : layout_.shape.layers) widest = std::max(widest, layer.units);
      noise_.resize(Noise<T>::kOffsets + layout_.pad(widest));
      // Evenly spread and then shuffled, so that the share dropped is just the rate.
      const auto size = static_cast<T>(noise_.size());
      for (std::size_t i = 0; i < noise_.size(); ++i)
        noise_[i] = (static_cast<T>(i) + T{0.5}) / size;
      random.shuffle(noise_);
    }
    return noise_.data();
  }

  void plan(const Examples<T>& examples, const Epoch& epoch, std::size_t first, std::size_t end) {
    batches_.clear();
    for (; first < end; first += descent_.batch_size) {
      const RowSpan rows = epoch.order.subspan(first, std::min(descent_.batch_size, end - first));
      const Pace pace = epoch.pace(steps_++);
      Batch& batch =
          batches_.emplace_back(epoch.order.subspan(first), rows.size(), divisor(examples, rows));
      batch.move = {pace, warm_rate(descent_, pace.rate, steps_),
                    objective_.penalty / batch.divisor};
      if (pace.dropout > 0) {
        batch.noise = {static_cast<T>(pace.dropout), noise_table(epoch.random),
                       epoch.random.fork(first)};
      }
    }
  }

  /// Of the planned batches, which have so many `rows`.
  void take_steps(const Examples<T>& examples, std::size_t rows, bool measures, Workers& workers) {
    constexpr std::size_t kLargeNetwork = 100'000;  // always gains from threads
    const bool defers = defers_ && !measures;
    const std::size_t most =
        std::min(workers.threads(), defers ? layout_.size / kLeastToDefer * 2 : losses_.size());
    const bool may_choose = most > 1 && (layout_.size < kLargeNetwork || defers) && !measures;
    const std::size_t parts = may_choose && !choice_.shares() ? 1 : most;
    make_passes(std::min(parts, losses_.size()));
    if (defers) weights_.make_room(most);
    // A step's rounds: the shards, then perhaps the gathering, then the optimiser.
    const bool gathers = measures || descent_.clip > 0;
    const auto work = [&](std::size_t round, std::size_t part) {
      const Batch& batch = batches_[gathers ? round / 3 : round / 2];
      const std::size_t phase = gathers ? round % 3 : round % 2 * 2;
      Shards<T> gradient = shards(batch);
      if (phase == 0) {
        run_shards(examples, batch, defers ? Goal::deferred_gradient : Goal::gradient,
                   {part, parts}, losses_);
      } else if (phase == 1) {
        weights_.gather(gradient, {part, parts});
      } else {
        if (gathers) gradient.count = 1;
        weights_.descend(gradient, batch.move, {part, parts}, defers ? passes_[0].get() : nullptr);
      }
    };
    const Stopwatch clock;
    Relay relay(parts);
    workers.run(parts, [&](std::size_t own) {
      const FlushSubnormals flush;
      relay.run(own, batches_.size() * (gathers ? 3 : 2), work);
    });
    if (may_choose) choice_.record(clock.seconds() / static_cast<double>(rows));
  }

  double run_once(const Examples<T>& examples, const Batch& batch, Goal goal, Workers& workers) {
    std::vector<ShardLoss> losses(shards(batch).count);
    const std::size_t parts = std::min(losses.size(), workers.threads());
    make_passes(parts);
    workers.run(parts, [&](std::size_t part) {
      const FlushSubnormals flush;
      run_shards(examples, batch, goal, {part, parts}, losses);
    });
    return total_of(losses) / static_cast<double>(batch.rows);
  }

  void make_passes(std::size_t count) {
    const std::size_t rows = (descent_.batch_size + losses_.size() - 1) / losses_.size();
    while (passes_.size() < count) {
      passes_.push_back(std::make_unique<Pass<T>>(layout_, std::max<std::size_t>(rows, 16),
                                                  defers_ ? Use::deferring : Use::training));
    }
  }

  /// Adds to each shard's loss its part in the batch's objective, times the batch's rows.
  void run_shards(const Examples<T>& examples, const Batch& batch, Goal goal, Share share,
                  std::vector<ShardLoss>& losses) {
    const std::size_t count = shards(batch).count;
    if (share.parts > 1) weights_.prefetch();
    for (std::size_t s = share.part; s < count; s += share.parts) {
      double total = run_shard(examples, batch, goal, s, count, *passes_[share.part]) *
                     objective_.report_scale;
      if (s == 0 && objective_.penalty > 0) total += objective_.penalty / 2 * weights_.squares();
      losses[s].value += total / batch.divisor * static_cast<double>(batch.rows);
    }
  }

  double run_shard(const Examples<T>& examples, const Batch& batch, Goal goal, std::size_t shard,
                   std::size_t shards, Pass<T>& pass) {
    const std::size_t begin = batch.rows * shard / shards;
    const std::size_t end = batch.rows * (shard + 1) / shards;
    const std::size_t blocks = (end - begin + pass.capacity() - 1) / pass.capacity();
    const std::size_t height = (end - begin + blocks - 1) / blocks;
    Noise<T> noise = batch.noise;
    if (noise.rate > 0) noise.random = noise.random.fork(shard);
    double total = 0;
    for (std::size_t first = begin; first < end; first += height) {
      const std::size_t rows = std::min(height, end - first);
      // This thread's next block: further on in the shard, or at its start in the next batch.
      const RowSpan later = batch.order.subspan(
          std::min(first + rows < end ? first + rows : begin + batch.rows, batch.order.size()));
      pass.load(examples, batch.order.subspan(first, rows),
                later.first(std::min(height, later.size())));
      total +=
          pass.loss(weights_.parameters(), objective_, static_cast<T>(1 / batch.divisor), noise);
      if (goal != Goal::loss) {
        pass.backward(weights_.parameters(), weights_.transposed(),
                      &gradients_[shard * layout_.size], first > begin,
                      goal == Goal::deferred_gradient);
      }
    }
    return total;
  }

  Layout<T> layout_;
  Objective objective_;
  Descent descent_;
  bool defers_;
  Weights<T> weights_;
  std::uint64_t steps_ = 0;
  std::vector<Batch> batches_;                    // of this stretch
  std::vector<ShardLoss> losses_;                 // of this epoch
  Buffer<T> gradients_;                           // [shards, layout_.size]
  std::vector<std::unique_ptr<Pass<T>>> passes_;  // one for each thread
  std::vector<T> noise_;
  std::vector<double> measured_;
  ThreadChoice choice_;
};

}  // namespace

EpochResult cpu::advance(Lesson& lesson, std::size_t& done, std::size_t wanted, Workers& workers) {
  return static_cast<CpuLearner<float>&>(*lesson.learner)
      .advance(lesson.examples, lesson.epoch, done, wanted, workers);
}

template <class T>
std::unique_ptr<Learner<T>> make_learner(const Shape& shape, const Objective& objective,
                                         const Descent& descent, const LearnerState<T>& start) {
  auto learner = std::make_unique<CpuLearner<T>>(shape, objective, descent);
  learner->restore(start);
  return learner;
}

template std::unique_ptr<Learner<float>> make_learner(const Shape&, const Objective&,
                                                      const Descent&, const LearnerState<float>&);
template std::unique_ptr<Learner<double>> make_learner(const Shape&, const Objective&,
                                                       const Descent&, const LearnerState<double>&);

}  // namespace saltus
