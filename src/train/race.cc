#include "train/race.h"

#include <condition_variable>
#include <mutex>

#include "base/clock.h"

namespace saltus {
namespace {

using Next = std::function<std::optional<Entrant>()>;

// Trains some entrants side by side.
void run_heat(const std::vector<Entrant>& entrants, Workers& workers,
              const std::function<bool()>& should_stop) {
  const Stopwatch clock;
  std::vector<std::optional<Ensemble>> ensembles(entrants.size());
  workers.for_each(entrants.size(), [&](std::size_t e, std::size_t /*part*/) {
    const Entrant& entrant = entrants[e];
    Workers alone(1);
    ensembles[e].emplace(entrant.shape, entrant.settings, *entrant.data, entrant.folds,
                         entrant.random, alone, true);
  });
  std::vector<Finish> finishes(entrants.size());
  // Those in one heat start together, and have one time limit.
  const auto is_stopped = [&] { return should_stop() || entrants[0].is_late(clock.seconds()); };
  RowList running = all_rows(entrants.size());
  while (true) {
    std::erase_if(running, [&](std::size_t e) {
      return ensembles[e]->has_diverged() || ensembles[e]->ending() || finishes[e].was_stopped;
    });
    if (running.empty()) break;
    std::vector<Ensemble*> field;
    for (const std::size_t e : running) field.push_back(&*ensembles[e]);
    Ensemble::train_epoch(field, workers, is_stopped);
    for (const std::size_t e : running) {
      const Ensemble& ensemble = *ensembles[e];
      if (ensemble.has_diverged()) continue;
      finishes[e].history.emplace_back(ensemble.report()).seconds = clock.seconds();
      finishes[e].was_stopped = !ensemble.is_whole() || (!ensemble.ending() && is_stopped());
    }
  }
  workers.for_each(entrants.size(), [&](std::size_t e, std::size_t /*part*/) {
    if (!ensembles[e]->has_diverged()) finishes[e].networks = ensembles[e]->networks();
    finishes[e].standing = ensembles[e]->standing();
    entrants[e].on_finish(std::move(finishes[e]));
  });
}

void run_heats(const Next& next, std::size_t size, Workers& workers,
               const std::function<bool()>& should_stop) {
  while (!should_stop()) {
    std::vector<Entrant> heat;
    while (heat.size() < size) {
      std::optional<Entrant> entrant = next();
      if (!entrant) break;
      heat.push_back(std::move(*entrant));
    }
    if (heat.empty()) return;
    run_heat(heat, workers, should_stop);
  }
}

}  // namespace

void race(const Next& next, std::size_t at_once, Workers& workers,
          const std::function<bool()>& should_stop) {
  if (at_once > 1) return run_heats(next, at_once, workers, should_stop);
  std::mutex mutex;
  std::condition_variable idle;
  std::size_t busy = 0;
  std::atomic<bool> has_failed = false;
  const auto is_over = [&] { return should_stop() || has_failed; };
  const auto next_alone = [&] {
    const std::lock_guard lock(mutex);
    return next();
  };
  workers.run(workers.threads(), [&](std::size_t part) {
    std::unique_lock lock(mutex);
    ++busy;
    lock.unlock();
    try {
      Workers alone(1);
      run_heats(next_alone, 1, alone, is_over);
    } catch (...) {
      has_failed = true;
      throw;
    }
    lock.lock();
    --busy;
    idle.notify_all();
    while (part == 0 && busy > 0 && !is_over()) idle.wait_for(lock, std::chrono::milliseconds(20));
  });
}

}  // namespace saltus
