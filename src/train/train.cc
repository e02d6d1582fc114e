#include "saltus/train.h"

#include "base/cores.h"
#include "train/assess.h"
#include "train/design.h"
#include "train/loop.h"

namespace saltus {

Model train(const Table& table, const TrainOptions& options) {
  const Stopwatch clock;
  Workers workers(thread_count(options.threads));
  Problem problem = prepare(table, options, workers);
  ModelData& model = problem.model;
  std::vector<Member> members;
  members.emplace_back(shape_for(model), model.options, problem.data, problem.folds[0],
                       random_for(options, Stream::members));
  run_epochs(problem, members, workers, clock);
  for (const Member& member : members) {
    model.networks.push_back(member.network());
    const Standing& standing = member.standing();
    model.summary.epochs = std::max(model.summary.epochs, standing.epochs);
    model.summary.best_epoch = std::max(model.summary.best_epoch, standing.best_epoch);
  }
  assess(problem, workers);
  model.summary.seconds = clock.seconds();
  return Model(std::move(model));
}

}  // namespace saltus
