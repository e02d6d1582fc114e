// The only device boundary: training steps and forward passes.
// The same call gives the same bits on any number of threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/random.h"
#include "base/rows.h"
#include "base/workers.h"
#include "network/network.h"
#include "saltus/mlp.h"

namespace saltus {

/// Values, as [rows, width], that replace some adjacent columns of dense inputs.
template <class T>
struct Overlay {
  const T* values = nullptr;
  std::size_t first = 0, width = 0;

  void apply(std::size_t row, T* to) const { std::copy_n(values + row * width, width, to + first); }
};

/// Network inputs: dense [rows, inputs], or compressed sparse rows when `starts` is set.
template <class T>
struct Inputs {
  const T* values = nullptr;
  const std::int64_t* starts = nullptr;
  const std::int32_t* columns = nullptr;
  Overlay<T> overlay{};  // only in Examples

  /// The chosen rows of dense inputs, as one matrix.
  std::vector<T> take(std::size_t width, RowSpan rows) const {
    std::vector<T> taken(rows.size() * width);
    for (std::size_t r = 0; r < rows.size(); ++r) {
      std::copy_n(values + rows[r] * width, width, &taken[r * width]);
      overlay.apply(rows[r], &taken[r * width]);
    }
    return taken;
  }
};

/// A learner may keep a copy, so whoever changes them in place must also change `version`.
template <class T>
struct Examples {
  Inputs<T> inputs{};
  const T* targets = nullptr;  // [rows, outputs]; for softmax, [rows] of class numbers
  const T* weights = nullptr;  // [rows]; null weighs each row 1
  std::size_t rows = 0;
  std::size_t version = 0;
};

/// The numbers that each row has in Examples::targets.
inline std::size_t target_count(const Shape& shape) {
  return shape.layers.back().activation == Activation::softmax ? 1 : shape.outputs();
}

/// A batch's loss is the weighted sum of its rows' losses, over the number of rows.
struct Objective {
  Loss loss = Loss::squared;
  double label_smoothing = 0;
  double huber_delta = 1;
  double quantile = 0.5;
  bool over_total_weight = false;  // divide by the batch's weight instead
  double report_scale = 1;         // multiplies the rows' part of the loss, but not of the gradient
  double penalty = 0;              // adds penalty / 2 × Σ weights² to that sum
  double tweedie_power = 1.5;
};

/// Multipliers of the learning rate and the weight decay for one block of parameters.
struct BlockRates {
  double rate = 1;
  double decay = 1;
};

/// The least and the greatest value of each parameter, or nothing if all are free.
struct Bounds {
  std::vector<float> lows{}, highs{};
};

struct OptimizerSettings {
  Optimizer optimizer = Optimizer::adam;
  double momentum = 0.9;
  bool nesterov = false;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  double clip = 0;
  std::size_t batch_size = 1;
  bool alone = true;  // no other network trains at the same time, so threads share each batch
  std::vector<BlockRates> blocks{};      // as blocks_of; if empty, one rate, and only weights decay
  Precision precision = Precision::f32;  // or bf16, for float
  std::size_t shards = 1;  // if it is not alone, how many threads should be able to share a batch
  Bounds bounds{};         // each step ends within them
};

/// The learning rate, weight decay and dropout of one step.
struct StepRates {
  double rate = 0;
  double decay = 0;
  double dropout = 0;
};

/// A pass over some rows, a batch at a time.
struct Epoch {
  RowSpan order;
  std::function<StepRates(std::uint64_t step)> rates;
  Random random{0};                     // for dropout
  std::function<bool()> should_stop{};  // polled every few milliseconds
  bool records_gradients = false;
};

struct EpochResult {
  double loss = 0;  // the mean over the rows seen; not finite if training diverged
  bool complete = true;
  std::vector<double> gradients{};  // if recorded: each layer's RMS at the first step
};

/// All that training needs to go on, in the order of blocks_of.
template <class T>
using LearnerState = MlpState<T>;

/// One network in training.
template <class T>
class Learner {
 public:
  virtual ~Learner() = default;

  virtual EpochResult train(const Examples<T>& examples, const Epoch& epoch, Workers& workers) = 0;
  /// The objective over `rows` as one batch, without dropout.
  virtual double loss(const Examples<T>& examples, RowSpan rows, Workers& workers) = 0;
  /// The same, and its gradient.
  virtual double gradient(const Examples<T>& examples, RowSpan rows, std::span<T> gradient,
                          Workers& workers) = 0;

  virtual std::vector<T> parameters() const = 0;
  virtual LearnerState<T> state() const = 0;
  virtual void restore(const LearnerState<T>& state) = 0;
};

/// One network, ready to predict. It is const, and each thread brings its own Scratch.
template <class T>
class Predictor {
 public:
  class Scratch {
   public:
    virtual ~Scratch() = default;
  };

  virtual ~Predictor() = default;

  /// For calls of about `rows` rows; larger ones work too.
  virtual std::unique_ptr<Scratch> scratch(std::size_t rows) const = 0;
  /// Writes the activations of `layer`, [count, units], for the rows from `first`.
  virtual void forward(const Inputs<T>& inputs, std::size_t first, std::size_t count,
                       std::size_t layer, T* out, Scratch& scratch) const = 0;
};

/// An epoch for one network, and then its loss on the `validation` rows, if there are any.
struct EpochJob {
  Learner<float>* learner = nullptr;
  Examples<float> examples{};
  Epoch epoch{};
  RowSpan validation{};
  EpochResult result{};
  double validation_loss = 0;
};

/// A device. It works in float, on dense rows.
class Engine {
 public:
  virtual ~Engine() = default;

  virtual std::unique_ptr<Learner<float>> learner(const Shape& shape, const Objective& objective,
                                                  const OptimizerSettings& settings,
                                                  const LearnerState<float>& start) const = 0;
  virtual std::unique_ptr<Predictor<float>> predictor(const Shape& shape,
                                                      std::span<const float> parameters) const = 0;
  /// Runs the jobs at the same time, on learners that it made. No result depends on the others.
  virtual void train_epochs(std::span<EpochJob> jobs, Workers& workers) const = 0;

  /// How many jobs it takes to keep the device busy. At 1, each thread can train on its own.
  virtual std::size_t jobs_at_once() const = 0;
  /// How many rows a call to a predictor should have, to be efficient.
  virtual std::size_t rows_at_once() const = 0;
  /// The precision that it trains in when asked for one. Throws if it has no such precision.
  virtual Precision precision_for(Precision wanted) const = 0;
};

const Engine& cpu_engine();
/// Throws if there is no usable GPU.
const Engine& cuda_engine();
inline const Engine& engine_of(Device device) {
  return device == Device::cuda ? cuda_engine() : cpu_engine();
}

// The CPU also works in double, on sparse rows, and with every field of an Objective.

template <class T>
std::unique_ptr<Learner<T>> make_learner(const Shape& shape, const Objective& objective,
                                         const OptimizerSettings& settings,
                                         const LearnerState<T>& start);

template <class T>
std::unique_ptr<Predictor<T>> make_predictor(const Shape& shape, std::span<const T> parameters);

/// An activation's value and derivative at each of `points`, as the networks compute them.
template <class T>
void evaluate_activation(Activation activation, double leaky_slope, std::span<const T> points,
                         std::span<T> values, std::span<T> derivatives);

constexpr std::size_t kLeastCellColumns = 4;

/// At least kLeastCellColumns adjacent columns of a row-major matrix, and each one's scaling.
template <class T>
struct Cells {
  const T* first = nullptr;
  std::ptrdiff_t stride = 0;
  std::size_t rows = 0, columns = 0;
  const double *centres = nullptr, *gains = nullptr, *lows = nullptr, *highs = nullptr;
  bool squashes = false;
};

/// Writes z = (cell - centre) × gain, perhaps squashed, with vector instructions. True if each z is
/// strictly between its column's low and high.
template <class T>
bool standardise(const Cells<T>& cells, float* out, std::size_t out_stride);

/// The vector instructions in use, such as "AVX2".
std::string instruction_set();

}  // namespace saltus
