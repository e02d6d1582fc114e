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
      mean_(own_.size()),
      exposures_(exposure_ ? most_rows : 0) {
  for (const auto& predictor : predictors) scratch_.push_back(predictor->scratch(most_rows));
}

void BlockPredictor::predict(const BoundEncoder& encoder, std::size_t first, std::size_t count,
                             double threshold, Predictions& predictions,
                             std::optional<std::size_t> only) {
  encoder.encode(first, count, inputs_.data(), &warnings);
  const std::span outputs = std::span(mean_).first(count * model_.target.outputs());
  ensemble_mean(only ? 1 : scratch_.size(), outputs, [&](std::size_t member) {
    const std::size_t n = only.value_or(member);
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
  const std::span exposures = std::span(exposures_).first(exposure_ ? count : 0);
  for (std::size_t r = 0; r < exposures.size(); ++r)
    exposures[r] = exposure_at(encoder.table(), encoder.column(*exposure_), first + r);
  decode(model_.target, outputs, exposures, threshold, first, predictions);
}

void BlockPredictor::bound(std::size_t first, std::size_t count, std::span<const Pair> factors,
                           Predictions& predictions) {
  const Intervals& intervals = *model_.intervals;
  const Shape& shape = intervals.networks[0].shape;
  const std::size_t targets = predictions.targets;
  std::vector<float> inputs(count * shape.inputs);
  for (std::size_t r = 0; r < count; ++r) {
    interval_inputs(intervals.targets, &predictions.values[(first + r) * targets],
                    std::span(inputs_).subspan(r * model_.encoder.width(), intervals.row_inputs()),
                    &inputs[r * shape.inputs]);
  }
  std::vector<float> own(count * shape.outputs());
  std::vector<float> distances(own.size());
  ensemble_mean(
      intervals.networks.size(), distances, [&](std::size_t n) -> auto& {
        const Predictor<float>& predictor = *model_.interval_predictors[n];
        if (n == interval_scratch_.size()) interval_scratch_.push_back(predictor.scratch(count));
        predictor.forward({inputs.data()}, 0, count, intervals.networks[n].shape.layers.size() - 1,
                          own.data(), *interval_scratch_[n]);
        return own;
      });
  for (std::size_t i = 0, at = first * targets; i < count * targets; ++i, ++at) {
    const IntervalTarget& target = intervals.targets[i % targets];
    const double value = predictions.values[at];
    predictions.intervals[2 * at] =
        std::min(std::max(value + factors[i % targets][0] * distances[2 * i], target.low), value);
    predictions.intervals[2 * at + 1] = std::max(
        std::min(value + factors[i % targets][1] * distances[2 * i + 1], target.high), value);
  }
}

}  // namespace saltus
