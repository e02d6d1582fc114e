// What a Model holds.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine.h"
#include "features/encoder.h"
#include "features/profile.h"
#include "features/target.h"
#include "model/intervals.h"
#include "model/settings.h"
#include "saltus/model.h"

namespace saltus {

/// How the model did when it was trained, as Scores::skill.
struct TrainingRecord {
  std::optional<double> training_skill{};
  std::optional<double> validation_skill{};
  /// The best constant outputs, if the model is scored by its own loss.
  std::vector<float> constant{};
  std::vector<float> importance{};  // as Model::importance
};

/// A row's weight is its sample weight × its class's factor × `scale`. These are fitted on the
/// first rows of training, so that the weights of later chunks keep their ratio to them.
struct Weighting {
  std::vector<double> classes{};
  double scale = 0;  // 0 until it is fitted
};

/// What partial_fit needs to go on.
struct Continuation {
  std::vector<LearnerState<float>> optimizers{};  // one for each network, without parameters
  std::size_t encoder_rows = 0;                   // that the encoder was fitted on; 0 after `train`
  std::vector<std::size_t> blank_columns{};       // left out because those rows had no values
  // The chunks so far, while later ones might still call for another encoder. They are not saved.
  std::vector<std::shared_ptr<const Table>> chunks{};
};

using Predictors = std::vector<std::shared_ptr<Predictor<float>>>;

struct ModelData {
  Schema schema{};
  Encoder encoder{};
  Target target{};
  std::vector<Network> networks{};  // their outputs are averaged
  TrainOptions given{};
  Settings settings{};
  Weighting weighting{};
  TrainingRecord record{};
  Profile profile{};  // of the training rows; empty if they are not known
  std::optional<Intervals> intervals{};
  std::optional<Search> search{};
  Continuation continuation{};

  Summary summary{};  // not saved
  // Model makes these.
  TrainOptions options{};
  Predictors predictors{}, interval_predictors{};  // on the CPU
};

/// The model's own threshold, or the options' if that is valid.
double threshold_for(const ModelData& model, const PredictOptions& options);

/// For every row, with the warnings counted but not worded.
Predictions predict_bound(const ModelData& model, Binding& binding, const PredictOptions& options,
                          InputWarnings& warnings);

}  // namespace saltus
