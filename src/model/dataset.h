// Rows encoded as a model takes them, with their targets and weights.
#pragma once

#include <vector>

#include "model/model_data.h"

namespace saltus {

/// Inputs that use the target differ by view, as features/cross_fit.h explains. They are adjacent.
struct Views {
  std::size_t first = 0, width = 0;
  std::vector<float> values{};  // [views, rows, width]
};

/// From one table or several.
struct Dataset {
  /// Returns those of the table's rows that have a target. It fits `weighting` if that is not done.
  RowList append(const ModelData& model, const Table& table, Weighting& weighting,
                 Workers& workers);
  /// The chosen rows, without their inputs.
  Dataset targets_of(RowSpan some) const {
    return {some.size(),
            take_rows(labels, labels.size() / rows, some),
            {},
            take_rows(targets, targets.size() / rows, some),
            take_rows(weights, weights.size() / rows, some),
            {},
            0,
            take_rows(exposures, exposures.size() / rows, some)};
  }
  Examples<float> examples(std::size_t view = 0) const {
    const float* own = views.width > 0 ? &views.values[view * rows * views.width] : nullptr;
    return {{.values = inputs.data(), .overlay = {own, views.first, views.width}},
            targets.data(),
            weights.empty() ? nullptr : weights.data(),
            rows,
            version};
  }

  std::size_t rows = 0;
  Labels labels{};
  std::vector<float> inputs{}, targets{}, weights{};
  Views views{};
  std::size_t version = 0;  // as in Examples
  std::vector<double>
      exposures{};  // if there are any, `targets` are rates, and `weights` include them
};

/// All of the bound table's rows without their inputs, of which only `rows` get a weight. It fits
/// `weighting` on those if that is not done.
Dataset targets_in(const ModelData& model, Binding& binding, Labels labels, RowSpan rows,
                   Weighting& weighting);

/// Makes the class weights move the model's decisions, and no longer its loss.
void weigh_decisions(ModelData& model, const Table& table, const Labels& labels, RowSpan rows);

/// A network's outputs on the chosen rows, as [rows, outputs].
std::vector<float> outputs_on(Device device, const Shape& shape, std::span<const float> parameters,
                              const Examples<float>& examples, RowSpan rows, Workers& workers);

/// The rows that have a target, and none that the model's loss cannot take: an unknown label, or a
/// number outside its range.
RowList known_rows(const ModelData& model, const Labels& labels);

/// Throws at the first label that the loss cannot take.
void check_labels(const Target& target, const Labels& labels, Binding& binding, Loss loss);

inline Objective objective_for(const Settings& settings) {
  return {.loss = settings.loss,
          .label_smoothing = settings.label_smoothing,
          .huber_delta = settings.huber_delta,
          .quantile = settings.quantile,
          .tweedie_power = settings.tweedie_power};
}

}  // namespace saltus
