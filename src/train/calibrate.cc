#include "train/calibrate.h"

#include <algorithm>
#include <cmath>

namespace saltus {
namespace {

constexpr std::size_t kMostLogits = 400'000;

// The first two derivatives of the log loss by the factor.
struct Derivatives {
  double first = 0;
  double second = 0;

  void add(std::span<const float> logits, std::size_t label, double factor, double weight) {
    const double largest = std::ranges::max(logits);
    double total = 0;
    double mean = 0;
    double square = 0;
    for (const double logit : logits) {
      const double odds = std::exp(factor * (logit - largest));
      total += odds;
      mean += odds * logit;
      square += odds * logit * logit;
    }
    mean /= total;
    first += weight * (mean - logits[label]);
    second += weight * (square / total - mean * mean);
  }
};

void add_rows(const Fit& fit, const Dataset& rows, std::span<const float> logits, double factor,
              Derivatives& sum) {
  const std::size_t width = fit.shape.outputs();
  const bool is_softmax = fit.shape.layers.back().activation == Activation::softmax;
  for (std::size_t r = 0; r < rows.rows; ++r) {
    const double weight = rows.weights.empty() ? 1 : rows.weights[r];
    if (is_softmax)
      sum.add(logits.subspan(r * width, width), static_cast<std::size_t>(rows.targets[r]), factor,
              weight);
    for (std::size_t i = r * width; i < (r + 1) * width && !is_softmax; ++i) {
      if (!std::isnan(rows.targets[i]))  // a sigmoid is a softmax against 0
        sum.add(std::array{0.0F, logits[i]}, static_cast<std::size_t>(rows.targets[i]), factor,
                weight);
    }
  }
}

double best_factor(const Fit& fit, std::span<const MemberState> members, Workers& workers) {
  const Shape shape = up_to_sums(fit.shape, fit.shape.layers.size() - 1);
  std::vector<std::pair<Dataset, std::vector<float>>> held_out;  // rows, and their logits
  for (const MemberState& member : members) {
    const Fold& fold = fit.fold_of(member.fold);
    const RowList rows = thinned(fold.validation, kMostLogits / shape.outputs() / members.size());
    held_out.emplace_back(fit.data->targets_of(rows),
                          outputs_on(fit.settings.device, shape, member.kept,
                                     fit.data->examples(fold.view), rows, workers));
  }
  // Newton's method, with a prior at 1 that matters only when the rows are few or all right.
  constexpr double kPrior = 4;
  double factor = 1;
  for (int step = 0; step < 6; ++step) {
    Derivatives sum{kPrior * (factor - 1), kPrior};
    for (const auto& [rows, logits] : held_out) add_rows(fit, rows, logits, factor, sum);
    factor = std::clamp(factor - sum.first / sum.second, factor / 2, factor * 2);
  }
  return factor;
}

}  // namespace

double calibrate(const Fit& fit, std::span<MemberState> members, Workers& workers) {
  const Shape shape = up_to_sums(fit.shape, fit.shape.layers.size() - 1);
  const double factor =
      fit.folds[0].validation.empty() ? fit.logit_factor : best_factor(fit, members, workers);
  for (const Block& block : blocks_of(shape)) {
    if (!block.is_dense() || block.layer + 1 < shape.layers.size()) continue;
    for (MemberState& member : members) {
      for (float& parameter : block.in(std::span(member.kept)))
        parameter *= static_cast<float>(factor);
    }
  }
  return factor;
}

}  // namespace saltus
