#include "train/runner.h"

#include <algorithm>
#include <condition_variable>

#include "saltus/error.h"
#include "train/trainer.h"

namespace saltus {
namespace {

// Holds a fit's state after its last whole epoch, and saves it about once a second.
class Autosave {
 public:
  explicit Autosave(Checkpoint* file) : file_(file) {}

  void note(const Trainer& trainer, const Runner& runner) {
    if (file_ == nullptr || !trainer.is_between_epochs()) return;
    unsaved_ = trainer.state();
    const double start = runner.seconds();
    if (start < due_) return;
    flush();
    due_ = runner.seconds() +
           std::max(1.0, 20 * (runner.seconds() - start));  // at most 5% of the time
  }

  void flush() {
    if (unsaved_) file_->save(*std::exchange(unsaved_, std::nullopt));
  }

 private:
  Checkpoint* file_;
  std::optional<FitState> unsaved_;
  double due_ = 0;
};

// One round for every member of every trainer, all in one call to the engine.
std::vector<EpochJob> train_round(const std::vector<Trainer*>& trainers, Runner& runner,
                                  Workers& workers) {
  std::vector<std::pair<Trainer*, std::size_t>> members;
  for (Trainer* trainer : trainers) {
    trainer->begin_round();
    for (std::size_t m = 0; m < trainer->fit().folds.size(); ++m) members.emplace_back(trainer, m);
  }
  std::vector<EpochJob> jobs(members.size());
  workers.for_each(jobs.size(), [&](std::size_t j, std::size_t /*part*/) {
    jobs[j] = members[j].first->job(members[j].second);
    jobs[j].epoch.should_stop = [&runner, deadline = members[j].first->fit().deadline] {
      return runner.is_cancelled() || runner.seconds() >= deadline;
    };
  });
  engine_of(trainers[0]->fit().settings.device).train_epochs(jobs, workers);
  return jobs;
}

}  // namespace

Runner::Runner(const TrainOptions& given)
    : given_(given),
      start_(given.started.value_or(Clock::now())),
      limit_(given.time_limit.value_or(INFINITY)),
      workers_(thread_count(given.threads)) {
  limit_ = std::max(limit_, seconds() + limit_ / 4);  // however long the reading took
}

std::size_t Runner::fits_at_once(std::size_t members) const {
  return std::max<std::size_t>(engine_of(given_.device).jobs_at_once() / members, 1);
}

bool Runner::is_cancelled() {
  if (std::this_thread::get_id() == owner_ && given_.interrupted && given_.interrupted())
    interrupted_ = true;
  return interrupted_ || cancelled_;
}

void Runner::throw_if_interrupted() {
  if (is_cancelled() && interrupted_) throw Interrupted();
}

// A fit in the foreground reports its epochs and is saved between them. One from a queue is saved
// only when it is done.
std::vector<FitState> Runner::train(std::span<const Fit> fits, Workers& workers,
                                    bool is_foreground) {
  Checkpoint* file = is_foreground && checkpoint ? &*checkpoint : nullptr;
  std::vector<std::optional<Trainer>> trainers(fits.size());
  workers.for_each(fits.size(), [&](std::size_t f, std::size_t /*part*/) {
    Workers alone(1);
    trainers[f].emplace(fits[f], file != nullptr ? file->find(fits[f]) : std::nullopt,
                        is_foreground && fits.size() == 1, fits.size() == 1 ? workers : alone);
  });
  std::vector<Autosave> saves(fits.size(),
                              Autosave(file != nullptr && file->is_written() ? file : nullptr));
  const double start = seconds();
  for (double rounds = 1; !interrupted_; ++rounds) {
    std::vector<Trainer*> running;
    for (std::optional<Trainer>& trainer : trainers) {
      if (!trainer->has_ended()) running.push_back(&*trainer);
    }
    if (running.empty()) break;
    const std::vector<EpochJob> jobs = train_round(running, *this, workers);
    if (is_cancelled() && interrupted_) break;
    const double now = seconds();
    const EpochJob* next = jobs.data();
    for (Trainer* trainer : running) {
      const Fit& fit = trainer->fit();
      const std::span own(std::exchange(next, next + fit.folds.size()), fit.folds.size());
      EpochReport* report = trainer->finish_round(own, now >= fit.deadline || cancelled_, workers);
      // A run with a checkpoint keeps its whole schedule, as it is to go on later.
      if (!checkpoint && now - start > 0.05 * (fit.deadline - start))
        trainer->finish_within((fit.deadline - now) / (now - start) * rounds);
      if (report == nullptr && is_foreground && given_.on_progress)
        given_.on_progress(trainer->share_done());
      if (report == nullptr) continue;
      report->seconds = is_foreground ? now : now - start;
      saves[&fit - fits.data()].note(*trainer, *this);
      if (is_foreground && given_.on_epoch && !given_.on_epoch(*report))
        trainer->end(Ending::callback);
    }
  }
  for (Autosave& save : saves) save.flush();
  if (interrupted_) throw Interrupted();
  std::vector<FitState> results(fits.size());
  workers.for_each(fits.size(), [&](std::size_t f, std::size_t /*part*/) {
    Workers alone(1);
    results[f] = trainers[f]->result(fits.size() == 1 ? workers : alone);
  });
  return results;
}

void Runner::step(Trainer& trainer) {
  trainer.finish_round(train_round({&trainer}, *this, workers_), false, workers_);
}

// The next fit that the checkpoint does not already have.
std::optional<Fit> Runner::take(const Queue& queue) {
  const std::lock_guard lock(queue_mutex_);
  while (std::optional<Fit> fit = queue.next()) {
    std::optional<FitState> saved = checkpoint ? checkpoint->find(*fit) : std::nullopt;
    if (!saved || !saved->ending) return fit;
    ++fits_done_;
    queue.deliver(*fit, std::move(*saved));
  }
  return std::nullopt;
}

void Runner::deliver(const Queue& queue, const Fit& fit, FitState result) {
  const bool is_done = result.ending != Ending::time_limit;
  const std::lock_guard one_at_a_time(callback_mutex_);
  if (is_done && checkpoint) checkpoint->save(result);
  std::optional<EpochReport> report;
  if (is_done && !result.history.empty()) report = result.history.back();
  fits_done_ += is_done ? 1 : 0;
  {  // The callback runs unlocked, as it may wait for a thread that is asking for the next fit.
    const std::lock_guard lock(queue_mutex_);
    queue.deliver(fit, std::move(result));
  }
  if (!report || !queue.expected_fits || !given_.on_epoch || cancelled_) return;
  report->epoch = static_cast<int>(fits_done_);
  report->epochs =
      static_cast<int>(std::clamp(queue.expected_fits(report->epoch), report->epoch + 1.0, 1e9));
  report->seconds = seconds();
  if (!given_.on_epoch(*report)) cancelled_ = true;
}

void Runner::drain(const Queue& queue, std::size_t at_once, Workers& workers) {
  while (true) {
    std::vector<Fit> fits;
    for (std::optional<Fit> fit; fits.size() < at_once && !is_cancelled() && (fit = take(queue));)
      fits.push_back(std::move(*fit));
    if (fits.empty()) return;
    std::vector<FitState> results = train(fits, workers, false);
    for (std::size_t f = 0; f < fits.size(); ++f) deliver(queue, fits[f], std::move(results[f]));
  }
}

void Runner::run(const Queue& queue, std::size_t members) {
  if (given_.dispatch && queue.data != nullptr) {
    dispatch(queue);
  } else if (fits_at_once(members) > 1) {
    drain(queue, fits_at_once(members), workers_);
  } else {
    // Each thread takes fits on its own. The caller's thread, once idle, still polls for Ctrl-C.
    std::atomic<std::size_t> busy = 0;
    workers_.run(workers_.threads(), [&](std::size_t part) {
      ++busy;
      try {
        Workers alone(1);
        drain(queue, 1, alone);
      } catch (...) {
        cancelled_ = true;
        throw;
      }
      for (--busy; part == 0 && busy > 0 && !is_cancelled();)
        std::this_thread::sleep_for(std::chrono::microseconds(200));
    });
  }
  throw_if_interrupted();
}

}  // namespace saltus
