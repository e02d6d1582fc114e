// Rows encoded as a model takes them, with their targets and weights.
#pragma once

#include <vector>

#include "model/model_data.h"

namespace saltus {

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
            take_rows(weights, weights.size() / rows, some)};
  }
  Examples<float> examples() const {
    return {{inputs.data()}, targets.data(), weights.empty() ? nullptr : weights.data(), rows};
  }

  std::size_t rows = 0;
  Labels labels{};
  std::vector<float> inputs{}, targets{}, weights{};
};

/// A network's outputs on the chosen rows, as [rows, outputs].
std::vector<float> outputs_on(Device device, const Shape& shape, std::span<const float> parameters,
                              const Dataset& data, RowSpan rows, Workers& workers);

/// Throws at the first label that is not the target's, or negative count for the Poisson loss.
void check_labels(const Target& target, const Labels& labels, Binding& binding, Loss loss);

inline Objective objective_for(const Settings& settings) {
  return {settings.loss, settings.label_smoothing, settings.huber_delta, settings.quantile};
}

}  // namespace saltus
