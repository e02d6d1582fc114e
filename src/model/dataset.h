// Rows encoded as a model takes them, with their targets and weights.
#pragma once

#include <vector>

#include "model/model_data.h"

namespace saltus {

/// From one table or several.
struct Dataset {
  /// Returns those of the table's rows that have a target.
  RowList append(const ModelData& model, const Table& table, Workers& workers);
  Examples<float> examples() const {
    return {{inputs.data()}, targets.data(), weights.empty() ? nullptr : weights.data(), rows};
  }

  std::size_t rows = 0;
  Truth truth{};
  std::vector<float> inputs{}, targets{}, weights{};
};

/// Throws at the first label that is not the target's, or negative count for the Poisson loss.
void check_truth(const Target& target, const Truth& truth, Binding& binding,
                 const TrainOptions& settings);

inline Objective objective_for(const TrainOptions& settings) {
  return {settings.loss.value(), settings.label_smoothing.value(), settings.huber_delta.value(),
          settings.quantile.value()};
}

}  // namespace saltus
