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

struct ModelData {
  Schema schema{};
  Encoder encoder{};
  Target target{};
  std::vector<Network> networks{};  // their outputs are averaged
  TrainOptions options{};
  TrainingRecord record{};
  std::vector<LearnerState<float>>
      optimizers{};  // from partial_fit: one a network, without parameters

  Summary summary{};                                            // not saved
  std::vector<std::shared_ptr<Predictor<float>>> predictors{};  // made by Model
};

/// The model's own threshold, or the options' if that is valid.
double threshold_for(const ModelData& model, const PredictOptions& options);

/// The networks' mean outputs on every row, as [rows, outputs].
std::vector<float> run_networks(const ModelData& model, Binding& binding,
                                const PredictOptions& options, Surprises& surprises);

/// The same on rows that are encoded already.
std::vector<float> run_encoded(const ModelData& model, const std::vector<float>& inputs);

}  // namespace saltus
