#include "train/fit.h"

#include <algorithm>
#include <cmath>

#include "base/clock.h"
#include "train/assess.h"
#include "train/calibrate.h"

namespace saltus {
namespace {

Fitted conclude(const Problem& problem, std::size_t trial, std::size_t fold, Finish finish) {
  Fitted fitted{trial, fold, finish.was_stopped, std::move(finish.history)};
  if (finish.networks.empty()) return fitted;
  Workers alone(1);
  if (*problem.model.options.calibrate && !fitted.was_stopped)
    calibrate(finish.networks, problem, {&problem.folds[fold], 1}, alone);
  fitted.outputs = outputs_on(finish.networks[0], problem.data, judging_rows(problem, fold), alone);
  if (all_finite(fitted.outputs) && all_finite(finish.networks[0].parameters)) {
    fitted.parameters = std::move(finish.networks[0].parameters);
  } else {
    fitted.outputs.clear();
  }
  return fitted;
}

}  // namespace

RowList judging_rows(const Problem& problem, std::size_t fold) {
  constexpr std::size_t kMostOutputs = 2'000'000;  // over all the folds
  return thinned(problem.folds[fold].validation,
                 kMostOutputs / problem.folds.size() / problem.model.target.outputs());
}

void run_fits(const Problem& problem, const Round& round, Workers& workers,
              const std::function<bool()>& should_stop) {
  const auto next = [&]() -> std::optional<Entrant> {
    std::optional<Fit> fit = round.next();
    if (!fit) return std::nullopt;
    const TrainOptions& settings = fit->settings;
    // One fold has too few rows to choose an epoch by, so the last is kept unless the user says.
    Fold fold = problem.folds[fit->fold];
    if (*settings.patience == 0 && settings.schedule != Schedule::plateau) fold.validation.clear();
    const Random random = random_for(settings, Stream::members);
    return Entrant{
        .shape = fit->shape,
        .settings = settings,
        .data = &problem.data,
        .folds = {std::move(fold)},
        .random = fit->trial == 0 ? random : random.fork(~fit->trial),
        .is_late = [deadline = fit->deadline](
                       double /*seconds*/) { return deadline && wall_clock() >= *deadline; },
        .on_finish =
            [&, trial = fit->trial, place = fit->fold](Finish finish) {
              round.deliver(conclude(problem, trial, place, std::move(finish)));
            }};
  };
  race(next, ensembles_at_once(problem.model.options.device, 1), workers, should_stop);
}

}  // namespace saltus
