// The mean of several networks' outputs, and prediction from it.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "model/model_data.h"

namespace saltus {

/// Writes the mean of `outputs_of(member)` over `members` members.
template <class Outputs>
void ensemble_mean(std::size_t members, std::span<float> mean, const Outputs& outputs_of) {
  std::copy_n(outputs_of(0).begin(), mean.size(), mean.begin());
  if (members == 1) return;
  for (std::size_t m = 1; m < members; ++m)
    std::transform(mean.begin(), mean.end(), outputs_of(m).begin(), mean.begin(), std::plus());
  for (float& output : mean) output /= static_cast<float>(members);
}

/// One thread's memory for passing blocks of rows through all of a model's networks.
class BlockPredictor {
 public:
  BlockPredictor(const ModelData& model, const Predictors& predictors, std::size_t most_rows);

  /// Fills in `count` rows of `predictions` from `first`, from the same rows of the encoder's
  /// table. With `only`, that one network stands for them all.
  void predict(const BoundEncoder& encoder, std::size_t first, std::size_t count, double threshold,
               Predictions& predictions, std::optional<std::size_t> only = std::nullopt);
  /// Then fills in the same rows' intervals. `factors` are from interval_factors.
  void bound(std::size_t first, std::size_t count, std::span<const Pair> factors,
             Predictions& predictions);

  InputWarnings warnings;

 private:
  const ModelData& model_;
  const Predictors& predictors_;
  std::vector<float> inputs_, own_, mean_;
  std::vector<std::unique_ptr<Predictor<float>::Scratch>> scratch_, interval_scratch_;
  std::optional<std::size_t> exposure_ = model_.schema.exposure();
  std::vector<double> exposures_;
};

}  // namespace saltus
