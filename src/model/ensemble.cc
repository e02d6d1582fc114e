#include "model/ensemble.h"

#include "base/fail.h"
#include "table/lookup.h"

namespace saltus {

BlockPredictor::BlockPredictor(const ModelData& model, const Predictors& predictors,
                               std::size_t most_rows)
    : warnings(model.schema),
      model_(model),
      predictors_(predictors),
      inputs_(most_rows * model.encoder.width()),
      own_(most_rows * model.target.outputs()),
      mean_(own_.size()) {
  for (const auto& predictor : predictors) scratch_.push_back(predictor->scratch(most_rows));
}

void BlockPredictor::predict(const BoundEncoder& encoder, std::size_t first, std::size_t count,
                             double threshold, Predictions& predictions) {
  encoder.encode(first, count, inputs_.data(), &warnings);
  const std::span outputs = std::span(mean_).first(count * model_.target.outputs());
  ensemble_mean(scratch_.size(), outputs, [&](std::size_t n) {
    const std::size_t last = model_.networks[n].shape.layers.size() - 1;
    predictors_[n]->forward({inputs_.data()}, 0, count, last, own_.data(), *scratch_[n]);
    return std::span<const float>(own_);
  });
  if (!all_finite(outputs)) {
    const auto bad =
        std::ranges::find_if(outputs, [](float value) { return !std::isfinite(value); });
    fail("{}: the row's numbers are so large that the network overflows. Check their units.",
         place_of(encoder.table(), first + (bad - outputs.begin()) / model_.target.outputs()));
  }
  decode(model_.target, outputs, threshold, first, predictions);
}

}  // namespace saltus
