// A bare multilayer perceptron on the CPU, in float or double, for callers that bring their own
// scaling, row order and stopping rule. Parameters are flat: each layer's weights as
// [inputs, units], then its biases, then for prelu one minus its slopes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "saltus/choices.h"

namespace saltus {

struct MlpShape {
  std::vector<std::size_t> widths;  ///< The inputs, then each layer's units.
  Activation hidden, output;
};

/// Borrowed rows: dense, or compressed sparse rows if there are `starts`.
template <class T>
struct MlpRows {
  std::size_t count = 0;
  std::span<const T> values{};
  std::span<const std::int64_t> starts{};
  std::span<const std::int32_t> columns{};
};

/// A batch's loss is the weighted mean of its rows' losses, plus penalty / 2 × Σ weights² over the
/// batch's weight.
struct MlpSettings {
  Loss loss;
  double report_scale;  ///< Multiplies the rows' losses as reported, but not their gradient.
  double penalty;
  Optimizer optimizer;
  double momentum;
  bool nesterov;
  double beta2, epsilon;
  std::size_t batch_size;
  int threads;
};

template <class T>
struct MlpState {
  std::vector<T> parameters{};
  std::vector<T> first_moments{}, second_moments{};  ///< Empty moments are zeros.
  std::uint64_t steps = 0;
};

/// The outputs, as [rows, outputs].
template <class T>
std::vector<T> mlp_forward(const MlpShape& given, std::span<const T> parameters,
                           const MlpRows<T>& rows, int threads);

template <class T>
class MlpLearner {
 public:
  using Rows = std::span<const std::uint32_t>;

  /// `targets` are [rows, outputs], or for softmax each row's class. `weights` may be empty. All
  /// the arrays are borrowed.
  MlpLearner(const MlpShape& given, const MlpSettings& settings, const MlpRows<T>& rows,
             std::span<const T> targets, std::span<const T> weights);
  ~MlpLearner();

  void restore(MlpState<T> state);
  MlpState<T> state() const;
  std::vector<T> parameters() const;
  /// One pass over `order`. Returns its mean loss.
  double train(Rows order, double rate, double dropout, std::uint64_t seed,
               const std::function<bool()>& should_stop);
  double loss(Rows rows);
  /// Returns the loss too.
  double gradient(Rows rows, std::vector<T>& gradient);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace saltus
