#include "train/loop.h"

#include <list>

#include "saltus/error.h"
#include "train/checkpoint.h"
#include "train/design.h"

namespace saltus {
namespace {

// One problem, on its way through the epochs.
struct Course {
  Course(Problem& problem, Workers& workers)
      : model(problem.model),
        ensemble(shape_for(model), model.options, problem.data, problem.folds,
                 random_for(model.options, Stream::members), workers),
        checkpoints(problem) {
    checkpoints.resume(ensemble, model.summary.history);
    ending = ensemble.ending();
  }

  void note_epoch(Stopper& stopper) {
    ensemble.check_finite();
    EpochReport& report = model.summary.history.emplace_back(ensemble.report());
    report.seconds = stopper.seconds();
    if (ensemble.is_whole()) checkpoints.note(ensemble, model.summary.history);
    ending = stopper.should_stop() ? Ending::time_limit : ensemble.ending();
    if (!stopper.interrupted() && model.options.on_epoch && !model.options.on_epoch(report))
      ending = Ending::callback;
  }

  void finish() {
    checkpoints.flush(model.summary.history);
    model.summary.ending = *ending;
    model.summary.epochs = ensemble.standing().epochs;
    model.summary.best_epoch = ensemble.standing().best_epoch;
    model.networks = ensemble.networks();
  }

  ModelData& model;
  Ensemble ensemble;
  Checkpoints checkpoints;
  std::optional<Ending> ending;
};

}  // namespace

void run_epochs(std::span<Problem> problems, Workers& workers, Stopper& stopper) {
  std::list<Course> courses;
  for (Problem& problem : problems) courses.emplace_back(problem, workers);
  while (true) {
    std::erase_if(courses, [](Course& course) {
      if (course.ending) course.finish();
      return course.ending.has_value();
    });
    if (courses.empty()) break;
    std::vector<Ensemble*> ensembles;
    for (Course& course : courses) ensembles.push_back(&course.ensemble);
    Ensemble::train_epoch(ensembles, workers, [&] { return stopper.should_stop(); });
    for (Course& course : courses) course.note_epoch(stopper);
  }
  if (stopper.interrupted()) throw Interrupted();
}

}  // namespace saltus
