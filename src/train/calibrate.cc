#include "train/calibrate.h"

#include <algorithm>
#include <cmath>

#include "train/assess.h"

namespace saltus {
namespace {

constexpr std::size_t kMostSums = 400'000;

// The first two derivatives of the log loss by the factor.
struct Curve {
  double slope = 0;
  double bend = 0;

  void add(std::span<const float> sums, std::size_t label, double factor, double weight) {
    const double largest = *std::max_element(sums.begin(), sums.end());
    double total = 0;
    double mean = 0;
    double square = 0;
    for (const double sum : sums) {
      const double odds = std::exp(factor * (sum - largest));
      total += odds;
      mean += odds * sum;
      square += odds * sum * sum;
    }
    mean /= total;
    slope += weight * (mean - sums[label]);
    bend += weight * (square / total - mean * mean);
  }
};

struct HeldOut {
  RowList rows;
  std::vector<float> sums;  // of the output layer, [rows, outputs]
};

void add_rows(const Problem& problem, const HeldOut& held, double factor, Curve& curve) {
  const std::size_t width = problem.model.target.outputs();
  const Dataset& data = problem.data;
  for (std::size_t r = 0; r < held.rows.size(); ++r) {
    const std::size_t row = held.rows[r];
    const double weight = data.weights.empty() ? 1 : data.weights[row];
    const auto sums = std::span(held.sums).subspan(r * width, width);
    if (problem.model.target.task == Task::multiclass) {
      curve.add(sums, static_cast<std::size_t>(data.targets[row]), factor, weight);
      continue;
    }
    for (std::size_t t = 0; t < width; ++t) {  // a sigmoid is a softmax against 0
      curve.add(std::array{0.0F, sums[t]}, static_cast<std::size_t>(data.targets[row * width + t]),
                factor, weight);
    }
  }
}

}  // namespace

void calibrate(std::span<Network> networks, const Problem& problem, std::span<const Fold> folds,
               Workers& workers) {
  std::vector<HeldOut> held_out;
  for (std::size_t n = 0; n < networks.size(); ++n) {
    Network uncapped = networks[n];
    uncapped.shape.layers.back().activation = Activation::identity;
    const RowList rows = thinned(folds[n % folds.size()].validation,
                                 kMostSums / uncapped.shape.outputs() / networks.size());
    held_out.push_back({rows, outputs_on(uncapped, problem.data, rows, workers)});
  }
  // Newton's method. The pull towards 1 matters only when the held-out rows are few or all right.
  const double pull =
      4.0 * static_cast<double>(networks.size()) / static_cast<double>(folds.size());
  double factor = 1;
  for (int turn = 0; turn < 6; ++turn) {
    Curve curve{pull * (factor - 1), pull};
    for (const HeldOut& held : held_out) add_rows(problem, held, factor, curve);
    factor = std::clamp(factor - curve.slope / curve.bend, factor / 2, factor * 2);
  }
  for (Network& network : networks) {
    for (const Block& block : blocks_of(network.shape)) {
      if (!block.is_dense() || block.layer + 1 < network.shape.layers.size()) continue;
      for (float& parameter : block.in(std::span(network.parameters)))
        parameter *= static_cast<float>(factor);
    }
  }
}

}  // namespace saltus
