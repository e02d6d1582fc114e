#include "train/train.h"

#include "base/cores.h"
#include "train/assess.h"
#include "train/calibrate.h"
#include "train/loop.h"

namespace saltus {
namespace {

void run_best(Problem& problem, const TrainOptions& given, Workers& workers, Stopper& stopper,
              const Dispatch& dispatch) {
  if (!problem.folds[0].validation.empty())
    return run_search(problem, given, workers, stopper, dispatch);
  problem.model.summary.warnings.emplace_back(
      "with no held-out rows to judge trials by, the model has the standard recipe's settings.");
  run_epochs({&problem, 1}, workers, stopper);
}

}  // namespace

std::vector<Model> train_each(std::span<const Table> tables, const TrainOptions& options,
                              const Dispatch& dispatch) {
  Stopper stopper(options);
  Workers workers(thread_count(options.threads));
  std::vector<Problem> problems;
  for (const Table& table : tables) problems.push_back(prepare(table, options, workers));
  if (options.recipe == Recipe::best) {
    for (Problem& problem : problems) run_best(problem, options, workers, stopper, dispatch);
  } else {
    run_epochs(problems, workers, stopper);
  }
  std::vector<Model> models;
  for (Problem& problem : problems) {
    ModelData& model = problem.model;
    const bool is_judged = model.summary.epochs > 0 && !problem.folds[0].validation.empty();
    if (*model.options.calibrate && is_judged)
      calibrate(model.networks, problem, problem.folds, workers);
    assess(problem, workers);
    model.summary.seconds = stopper.seconds();
    models.emplace_back(std::move(model));
  }
  return models;
}

Model train(const Table& table, const TrainOptions& options) {
  return train_each({&table, 1}, options)[0];
}

}  // namespace saltus
