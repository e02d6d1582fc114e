// Training one network a chunk at a time, at a constant rate.
#include "base/cores.h"
#include "base/fail.h"
#include "saltus/train.h"
#include "train/checks.h"
#include "train/design.h"
#include "train/member.h"

namespace saltus {
namespace {

Model with_epoch(ModelData model, const Dataset& data, const RowList& rows, Workers& workers) {
  TrainOptions settings = model.options;
  settings.schedule = Schedule::constant;
  const Fold fold{rows, {}};
  const bool is_new = model.networks.empty();
  MemberState state{{}, model.optimizer.value_or(LearnerState<float>()), {}};
  Member member(is_new ? shape_for(model) : model.networks[0].shape, settings, data, fold,
                random_for(settings, Stream::members).fork(state.learner.steps));
  if (!is_new) {
    state.learner.parameters = model.networks[0].parameters;
    member.restore(state);
  }
  if (!member.train_epoch(workers, settings.interrupted)) throw Interrupted();
  model.networks = {member.network()};
  model.optimizer = member.state().learner;
  model.optimizer->parameters.clear();
  Summary& summary = model.summary;
  summary.best_epoch = ++summary.epochs;
  summary.history = {
      {summary.epochs, summary.epochs, member.standing().loss, {}, member.learning_rate()}};
  return Model(std::move(model));
}

}  // namespace

Model partial_fit(const Table& chunk, const TrainOptions& options, const Names& classes) {
  TrainOptions whole = options;
  whole.validation = 0;
  whole.validation_table = nullptr;
  Workers workers(thread_count(options.threads));
  Problem problem = prepare(chunk, whole, workers, classes);
  return with_epoch(std::move(problem.model), problem.data, problem.folds[0].training, workers);
}

Model partial_fit(const Model& model, const Table& chunk, const TrainOptions& options) {
  if (model.data().networks.size() > 1)
    misuse("partial_fit continues one network, and this model is an ensemble.");
  check_ranges(options);
  ModelData next = model.data();
  next.options.interrupted = options.interrupted;
  if (options.learning_rate) next.options.learning_rate = options.learning_rate;
  if (!options.sample_weight.empty()) next.options.sample_weight = options.sample_weight;
  Workers workers(thread_count(options.threads));
  Dataset data;
  const RowList rows = data.append(next, chunk, workers);
  return with_epoch(std::move(next), data, rows, workers);
}

}  // namespace saltus
