#include "model/block_runner.h"

#include <algorithm>

#include "base/fail.h"
#include "table/lookup.h"

namespace saltus {

BlockRunner::BlockRunner(const ModelData& model, const Predictors& predictors,
                         std::size_t most_rows)
    : surprises{std::vector<std::size_t>(model.encoder.features.size())},
      model_(model),
      predictors_(predictors),
      inputs_(most_rows * model.encoder.width()),
      own_(most_rows * model.target.outputs()),
      mean_(own_.size()) {
  for (const auto& predictor : predictors) scratch_.push_back(predictor->scratch(most_rows));
}

std::span<const float> BlockRunner::run(const float* inputs, std::size_t count) {
  const std::span mean = std::span(mean_).first(count * model_.target.outputs());
  for (std::size_t n = 0; n < scratch_.size(); ++n) {
    predictors_[n]->forward({inputs}, 0, count, model_.networks[n].shape.layers.size() - 1,
                            n == 0 ? mean.data() : own_.data(), *scratch_[n]);
    if (n > 0) std::transform(mean.begin(), mean.end(), own_.begin(), mean.begin(), std::plus());
  }
  if (const auto networks = static_cast<float>(scratch_.size()); networks > 1) {
    for (float& output : mean) output /= networks;
  }
  return mean;
}

void BlockRunner::predict(const BoundEncoder& encoder, std::size_t first, std::size_t count,
                          double threshold, Predictions& predictions) {
  encoder.encode(first, count, inputs_.data(), &surprises);
  const std::span<const float> outputs = run(inputs_.data(), count);
  if (!all_finite(outputs)) {
    const auto bad =
        std::ranges::find_if(outputs, [](float value) { return !std::isfinite(value); });
    fail("{}: the row's numbers are so large that the network overflows. Check their units.",
         place_of(encoder.table(), first + (bad - outputs.begin()) / model_.target.outputs()));
  }
  decode(model_.target, outputs, threshold, first, predictions);
}

}  // namespace saltus
