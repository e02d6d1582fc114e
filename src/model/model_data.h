// What a Model holds, and prediction on it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "encode/encoder.h"
#include "encode/target.h"
#include "engine.h"
#include "saltus/model.h"

namespace saltus {

/// How the model did when it was trained, as Scores::skill.
struct TrainingRecord {
  std::optional<double> training_skill{};
  std::optional<double> validation_skill{};
};

using Predictors = std::vector<std::shared_ptr<Predictor<float>>>;

struct ModelData {
  Schema schema{};
  Encoder encoder{};
  Target target{};
  std::vector<Network> networks{};  // their outputs are averaged
  TrainOptions options{};
  TrainingRecord record{};
  std::optional<Search> search{};
  // From partial_fit: one a network, without parameters.
  std::vector<LearnerState<float>> optimizers{};

  Summary summary{};        // not saved
  Predictors predictors{};  // on the CPU, made by Model
};

/// The model's own threshold, or the options' if that is valid.
double threshold_for(const ModelData& model, const PredictOptions& options);

/// For every row, without warnings.
Predictions predict_bound(const ModelData& model, Binding& binding, const PredictOptions& options,
                          Surprises& surprises);

/// The networks' mean outputs on rows that are encoded already, as [rows, outputs].
std::vector<float> run_encoded(const ModelData& model, const std::vector<float>& inputs);

}  // namespace saltus
