// One thread's memory for passing blocks of rows through all of a model's networks.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "model/model_data.h"

namespace saltus {

class BlockRunner {
 public:
  BlockRunner(const ModelData& model, const Predictors& predictors, std::size_t most_rows);

  /// The networks' mean outputs, [count, outputs], which last until the next call.
  std::span<const float> run(const float* inputs, std::size_t count);
  /// Fills in `count` rows of `predictions` from `first`, from the same rows of the encoder's
  /// table.
  void predict(const BoundEncoder& encoder, std::size_t first, std::size_t count, double threshold,
               Predictions& predictions);

  Surprises surprises;

 private:
  const ModelData& model_;
  const Predictors& predictors_;
  std::vector<float> inputs_, own_, mean_;
  std::vector<std::unique_ptr<Predictor<float>::Scratch>> scratch_;
};

}  // namespace saltus
