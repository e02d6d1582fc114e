// A batch is cut into shards, each with a gradient of its own. The cut depends on the shapes alone
// and shards are added in order, so the threads that they ran on leave no trace.
#include "cpu/learner.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/clock.h"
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

template <class T>
class CpuLearner final : public Learner<T> {
 public:
  CpuLearner(const Shape& shape, const Objective& objective, const Descent& descent)
      : layout_(shape),
        objective_(objective),
        batch_size_(descent.batch_size),
        defers_(batch_size_ < kLeastRowsToShard && layout_.size >= kLeastToDefer &&
                descent.clip == 0),
        weights_(layout_, descent),
        losses_(shard_count(parameter_count(shape), descent)),
        gradients_(losses_.size() * layout_.size) {}

  EpochResult train(const Examples<T>& examples, const Epoch& epoch, Workers& workers) override {
    Progress progress;
    return advance(examples, epoch, epoch.order.size(), progress, workers);
  }

  /// Goes on with an epoch, to the end of the batch that reaches `rows_wanted`.
  EpochResult advance(const Examples<T>& examples, const Epoch& epoch, std::size_t rows_wanted,
                      Progress& progress, Workers& workers) {
    constexpr std::size_t kWorkBetweenPolls = 50'000'000;
    constexpr std::size_t kLargeNetwork = 100'000;  // always gains from threads
    const std::size_t rows_between_polls =
        round_up(kWorkBetweenPolls / (layout_.size + 1000) + 1, batch_size_);
    const std::size_t last = std::min(round_up(rows_wanted, batch_size_), epoch.order.size());
    auto& [done, total] = progress;
    if (done == 0) noise_.clear();
    while (done < last) {
      if (done > 0 && epoch.should_stop && epoch.should_stop()) break;
      const FlushSubnormals flush;
      const std::size_t end = std::min(done + rows_between_polls, last);
      const bool may_choose = (layout_.size < kLargeNetwork || defers_) && workers.threads() > 1;
      Workers& team = !may_choose || choice_.shares() ? workers : alone_;
      const auto stretch = static_cast<double>(end - done);
      const Stopwatch clock;
      while (done < end) {
        const std::size_t rows = std::min(batch_size_, end - done);
        total += step(examples, epoch, done, rows, team) * static_cast<double>(rows);
        done += rows;
        if (!std::isfinite(total + weights_.squares())) return {NAN, false};
      }
      if (may_choose) choice_.record(clock.seconds() / stretch);
    }
    return {total / static_cast<double>(done), done == epoch.order.size(),
            epoch.measures ? measured_ : std::vector<double>()};
  }

  double loss(const Examples<T>& examples, RowSpan rows, Workers& workers) override {
    return run({examples, rows, rows.size(), divisor(examples, rows), false}, workers);
  }

  double gradient(const Examples<T>& examples, RowSpan rows, std::span<T> gradient,
                  Workers& workers) override {
    const Batch batch{examples, rows, rows.size(), divisor(examples, rows), true};
    const double value = run(batch, workers);
    weights_.gather(shards(batch), workers, threads(batch, workers));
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
  LearnerState<T> state() const override { return weights_.state(); }
  void restore(const LearnerState<T>& state) override { weights_.restore(state); }

 private:
  struct Batch {
    const Examples<T>& examples;
    RowSpan order;  // the batch's rows, then those of later batches
    std::size_t rows;
    double divisor;
    bool learns;
    Noise<T> noise{};
    bool defers = false;  // as in Pass::backward
  };
  struct alignas(kCacheLine) ShardLoss {
    double value = 0;
  };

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

  std::size_t threads(const Batch& batch, const Workers& workers) {
    return std::min(shards(batch).count, workers.threads());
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

  double step(const Examples<T>& examples, const Epoch& epoch, std::size_t first, std::size_t rows,
              Workers& workers) {
    const Pace pace = epoch.pace(weights_.steps());
    const RowSpan order = epoch.order.subspan(first);
    Batch batch{examples, order, rows, divisor(examples, order.first(rows)), true};
    if (pace.dropout > 0) {
      batch.noise = {static_cast<T>(pace.dropout), noise_table(epoch.random),
                     epoch.random.fork(first)};
    }
    const bool measures = epoch.measures && first == 0;
    batch.defers = defers_ && !measures;
    const double value = run(batch, workers);
    Shards<T> gradient = shards(batch);
    if (measures) {
      weights_.gather(gradient, workers, threads(batch, workers));
      gradient.count = 1;
      measured_ = weights_.gathered_sizes();
    }
    weights_.descend(gradient, pace, objective_.penalty / batch.divisor, workers,
                     batch.defers ? std::min(workers.threads(), layout_.size / kLeastToDefer * 2)
                                  : threads(batch, workers),
                     batch.defers ? passes_[0].get() : nullptr);
    return value;
  }

  double run(const Batch& batch, Workers& workers) {
    const std::size_t count = shards(batch).count;
    const std::size_t parts = threads(batch, workers);
    while (passes_.size() < parts) {
      const std::size_t rows = (batch_size_ + losses_.size() - 1) / losses_.size();
      passes_.push_back(std::make_unique<Pass<T>>(layout_, std::max<std::size_t>(rows, 16), true));
    }
    workers.run(parts, [&](std::size_t part) {
      const FlushSubnormals flush;
      for (std::size_t s = part; s < count; s += parts) run_shard(batch, s, count, *passes_[part]);
    });
    double total = objective_.penalty > 0 ? objective_.penalty / 2 * weights_.squares() : 0;
    for (std::size_t s = 0; s < count; ++s) total += losses_[s].value * objective_.report_scale;
    return total / batch.divisor;
  }

  void run_shard(const Batch& batch, std::size_t shard, std::size_t shards, Pass<T>& pass) {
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
      pass.load(batch.examples, batch.order.subspan(first, rows),
                later.first(std::min(height, later.size())));
      total += pass.loss(
          {weights_.parameters(), weights_.transposed() + layout_.layers.back().transposed.offset},
          objective_, static_cast<T>(1 / batch.divisor), noise);
      if (batch.learns) {
        pass.backward(weights_.parameters(), weights_.transposed(),
                      &gradients_[shard * layout_.size], first > begin, batch.defers);
      }
    }
    losses_[shard].value = total;
  }

  Layout<T> layout_;
  Objective objective_;
  std::size_t batch_size_;
  bool defers_;
  Weights<T> weights_;
  std::vector<ShardLoss> losses_;
  Buffer<T> gradients_;                           // [shards, layout_.size]
  std::vector<std::unique_ptr<Pass<T>>> passes_;  // one for each thread
  std::vector<T> noise_;
  std::vector<double> measured_;
  ThreadChoice choice_;
  Workers alone_{1};
};

}  // namespace

EpochResult cpu::advance(Lesson& lesson, std::size_t rows, Progress& progress, Workers& workers) {
  return static_cast<CpuLearner<float>&>(*lesson.learner)
      .advance(lesson.examples, lesson.epoch, rows, progress, workers);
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
