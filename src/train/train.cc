#include "saltus/train.h"

#include "base/cores.h"
#include "train/assess.h"
#include "train/calibrate.h"
#include "train/design.h"
#include "train/loop.h"

namespace saltus {

Model train(const Table& table, const TrainOptions& options) {
  const Stopwatch clock;
  Workers workers(thread_count(options.threads));
  Problem problem = prepare(table, options, workers);
  ModelData& model = problem.model;
  Ensemble ensemble(shape_for(model), model.options, problem.data, problem.folds,
                    random_for(options, Stream::members), workers);
  run_epochs(problem, ensemble, workers, clock);
  model.networks = ensemble.networks();
  if (*model.options.calibrate && ensemble.standing().validation_loss) calibrate(problem, workers);
  assess(problem, workers);
  model.summary.seconds = clock.seconds();
  return Model(std::move(model));
}

}  // namespace saltus
