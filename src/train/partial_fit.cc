// Training a chunk at a time, at a constant rate.
#include <utility>

#include "base/cores.h"
#include "base/fail.h"
#include "saltus/train.h"
#include "train/checks.h"
#include "train/design.h"
#include "train/ensemble.h"

namespace saltus {
namespace {

TrainOptions settings_of(const ModelData& model, std::size_t network) {
  TrainOptions settings = model.options;
  if (model.search) {
    const std::vector<Winner>& winners = model.search->winners;
    const TrainOptions& own = winners.at(network * winners.size() / model.networks.size()).options;
    visit_drawn_options([&](const char* /*name*/, auto field) {
      if (own.*field) settings.*field = own.*field;
    });
  }
  // A falling schedule's rate is its peak, which would undo what the model has learned.
  if (settings.schedule != Schedule::constant) *settings.learning_rate /= 10;
  settings.schedule = Schedule::constant;
  settings.epochs = 1;
  return settings;
}

Model with_epoch(ModelData model, const Dataset& data, const RowList& rows, Workers& workers) {
  if (model.networks.empty()) model.networks = {{shape_for(model), {}}};
  model.optimizers.resize(model.networks.size());
  const Fold fold{rows, {}};
  for (std::size_t n = 0; n < model.networks.size(); ++n) {
    const TrainOptions settings = settings_of(model, n);
    Network& network = model.networks[n];
    LearnerState<float>& state = model.optimizers[n];
    Ensemble one(network.shape, settings, data, {&fold, 1},
                 random_for(settings, Stream::members).fork(state.steps).fork(n), workers);
    state.parameters = network.parameters;
    if (!state.parameters.empty()) one.restore({{}, {state}, {}});
    Ensemble::train_epoch(std::array{&one}, workers, settings.interrupted);
    one.check_finite();
    if (!one.is_whole()) throw Interrupted();
    state = one.state().learners[0];
    network.parameters = std::exchange(state.parameters, {});
    model.summary.history = {one.report()};
  }
  model.summary.best_epoch = ++model.summary.epochs;
  model.record = {};
  return Model(std::move(model));
}

}  // namespace

Model partial_fit(const Table& chunk, const TrainOptions& options, const Names& classes) {
  if (options.recipe == Recipe::best)
    misuse("partial_fit trains one network, so it cannot search. Use another --recipe.");
  TrainOptions whole = options;
  whole.validation = 0;
  whole.members = 1;
  whole.recipe = options.recipe.value_or(Recipe::plain);  // the others need their schedule
  whole.validation_table = nullptr;
  Workers workers(thread_count(options.threads));
  Problem problem = prepare(chunk, whole, workers, classes);
  return with_epoch(std::move(problem.model), problem.data, problem.folds[0].training, workers);
}

Model partial_fit(const Model& model, const Table& chunk, const TrainOptions& options) {
  check_ranges(options);
  ModelData next = model.data();
  next.options.interrupted = options.interrupted;
  next.options.device = options.device;
  if (options.learning_rate) next.options.learning_rate = options.learning_rate;
  // A rate that differs from the model's own is for all its networks.
  if (next.search && next.options.learning_rate != model.options().learning_rate) {
    for (Winner& winner : next.search->winners)
      winner.options.learning_rate = options.learning_rate;
  }
  if (!options.sample_weight.empty()) next.options.sample_weight = options.sample_weight;
  Workers workers(thread_count(options.threads));
  Dataset data;
  const RowList rows = data.append(next, chunk, workers);
  return with_epoch(std::move(next), data, rows, workers);
}

}  // namespace saltus
