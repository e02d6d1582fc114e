#include "train/loop.h"

#include <algorithm>
#include <atomic>
#include <thread>

#include "saltus/error.h"
#include "train/checkpoint.h"

namespace saltus {
namespace {

// Any thread may ask whether to stop, but only the caller's own runs the caller's function.
class Stopper {
 public:
  Stopper(const TrainOptions& settings, const Stopwatch& clock)
      : settings_(settings), clock_(clock) {}

  bool should_stop() {
    if (std::this_thread::get_id() == owner_ && settings_.interrupted && settings_.interrupted())
      interrupted_ = true;
    return interrupted_ || (settings_.time_limit && clock_.seconds() >= *settings_.time_limit);
  }
  bool interrupted() const { return interrupted_; }

 private:
  const TrainOptions& settings_;
  const Stopwatch& clock_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::atomic<bool> interrupted_ = false;
};

// True if every epoch was whole. A lone network gets all the threads; several get one each.
bool train_together(const std::vector<Member*>& members, Workers& workers, Stopper& stopper) {
  const auto should_stop = [&] { return stopper.should_stop(); };
  if (members.size() == 1) return members[0]->train_epoch(workers, should_stop);
  std::atomic<bool> whole = true;
  workers.for_each(members.size(), [&](std::size_t m, std::size_t /*part*/) {
    Workers alone(1);
    if (!members[m]->train_epoch(alone, should_stop)) whole = false;
  });
  return whole;
}

EpochReport report_on(const std::vector<Member>& members) {
  EpochReport report;
  const auto count = static_cast<double>(members.size());
  for (const Member& member : members) {
    const Standing& standing = member.standing();
    report.loss += standing.loss / count;
    if (standing.validation_loss)
      report.validation_loss =
          report.validation_loss.value_or(0) + *standing.validation_loss / count;
    if (standing.epochs > report.epoch) report.learning_rate = member.learning_rate();
    report.epoch = std::max(report.epoch, standing.epochs);
  }
  return report;
}

std::vector<Member*> unfinished(std::vector<Member>& members) {
  std::vector<Member*> active;
  for (Member& member : members) {
    if (!member.ending()) active.push_back(&member);
  }
  return active;
}

}  // namespace

void run_epochs(Problem& problem, std::vector<Member>& members, Workers& workers,
                const Stopwatch& clock) {
  const TrainOptions& settings = problem.model.options;
  std::vector<EpochReport>& history = problem.model.summary.history;
  Checkpoints checkpoints(problem);
  checkpoints.resume(members, history);
  Stopper stopper(settings, clock);
  std::optional<Ending> cut_short;
  for (auto active = unfinished(members); !active.empty() && !cut_short;
       active = unfinished(members)) {
    const bool whole = train_together(active, workers, stopper);
    EpochReport& report = history.emplace_back(report_on(members));
    report.epochs = *settings.epochs;
    report.seconds = clock.seconds();
    if (whole) checkpoints.note(members, history);
    if (stopper.should_stop()) cut_short = Ending::time_limit;
    if (!stopper.interrupted() && settings.on_epoch && !settings.on_epoch(report))
      cut_short = Ending::callback;
  }
  checkpoints.flush(history);
  if (stopper.interrupted()) throw Interrupted();
  problem.model.summary.ending = cut_short ? *cut_short : *members[0].ending();
}

}  // namespace saltus
