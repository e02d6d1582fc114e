#include "train/loop.h"

#include "saltus/error.h"
#include "train/checkpoint.h"
#include "train/stopper.h"

namespace saltus {

void run_epochs(Problem& problem, Ensemble& ensemble, Workers& workers, const Stopwatch& clock) {
  const TrainOptions& settings = problem.model.options;
  Summary& summary = problem.model.summary;
  Checkpoints checkpoints(problem);
  checkpoints.resume(ensemble, summary.history);
  Stopper stopper(settings, clock);
  std::optional<Ending> ending = ensemble.ending();
  while (!ending) {
    const bool whole = ensemble.train_epoch(workers, [&] { return stopper.should_stop(); });
    EpochReport& report = summary.history.emplace_back(ensemble.report());
    report.seconds = clock.seconds();
    if (whole) checkpoints.note(ensemble, summary.history);
    ending = stopper.should_stop() ? Ending::time_limit : ensemble.ending();
    if (!stopper.interrupted() && settings.on_epoch && !settings.on_epoch(report))
      ending = Ending::callback;
  }
  checkpoints.flush(summary.history);
  if (stopper.interrupted()) throw Interrupted();
  summary.ending = *ending;
  summary.epochs = ensemble.standing().epochs;
  summary.best_epoch = ensemble.standing().best_epoch;
}

}  // namespace saltus
