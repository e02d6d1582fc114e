#include "train/referee.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"

namespace saltus {

Referee::Referee(const Problem& problem, const TrainOptions& given, Workers& workers,
                 Stopper& stopper, Dispatch dispatch)
    : problem_(problem),
      settings_(problem.model.options),
      workers_(workers),
      stopper_(stopper),
      dispatch_(std::move(dispatch)),
      journal_(problem, given),
      // The last hundredth is for putting the model together.
      limit_(0.99 * settings_.time_limit.value_or(INFINITY)) {}

Ending Referee::ending() const {
  return called_off_ ? Ending::callback : is_over() ? Ending::time_limit : Ending::trials;
}

void Referee::run_round(const std::function<Trial*()>& enter, std::size_t folds) {
  entered_.clear();
  current_ = nullptr;
  const Round round{[&] { return next_fit(enter, folds); },
                    [&](Fitted fitted) { deliver(std::move(fitted)); }};
  if (dispatch_) return dispatch_(problem_, round);
  run_fits(problem_, round, workers_, [&] { return stopper_.interrupted() || called_off_; });
}

std::optional<Fit> Referee::next_fit(const std::function<Trial*()>& enter, std::size_t folds) {
  const std::lock_guard lock(mutex_);
  while (!has_begun_ || !is_over()) {  // however late it is, a model needs one fit
    if (current_ == nullptr ||
        current_->asked >= (current_->is_standard() ? current_->fits.size() : folds)) {
      current_ = enter();
      if (current_ == nullptr) break;
      entered_[current_->number] = current_;
      continue;
    }
    has_begun_ = true;
    const std::size_t fold = current_->asked++;
    if (std::optional<Fitted> known = journal_.find(current_->number, fold)) {
      keep(std::move(*known));
      continue;
    }
    Fit fit{current_->number, fold, current_->shape, current_->settings};
    if (settings_.time_limit) fit.deadline = wall_clock() + limit_ - stopper_.seconds();
    return fit;
  }
  return std::nullopt;
}

void Referee::deliver(Fitted fitted) {
  const std::lock_guard delivering(delivery_mutex_);
  if (!fitted.was_stopped) journal_.add(fitted);
  std::unique_lock lock(mutex_);
  const Fitted& kept = keep(std::move(fitted));
  lock.unlock();  // the caller's function may wait on a thread that is asking for the next fit
  report(kept);
}

const Fitted& Referee::keep(Fitted fitted) {
  Trial& trial = *entered_.at(fitted.trial);
  Fitted& place = trial.fits.at(fitted.fold);
  const std::size_t outputs = judging_rows(problem_, fitted.fold).size() * trial.shape.outputs();
  if (!fitted.parameters.empty() && (fitted.parameters.size() != parameter_count(trial.shape) ||
                                     fitted.outputs.size() != outputs)) {
    fail(
        "trial {} came back in another shape. Use one version of Saltus for the workers and the "
        "checkpoint.",
        trial.number);
  }
  done_ += fitted.was_stopped ? 0 : 1;
  return place = std::move(fitted);
}

void Referee::report(const Fitted& fitted) {
  if (!settings_.on_epoch || fitted.was_stopped || fitted.history.empty() || called_off_) return;
  EpochReport progress = fitted.history.back();
  progress.epoch = static_cast<int>(done_);
  progress.seconds = stopper_.seconds();
  // On average, a trial takes about half the folds.
  const double by_trials =
      settings_.trials ? 0.5 * *settings_.trials * *settings_.members : INFINITY;
  const double by_time = progress.epoch * limit_ / progress.seconds;
  progress.epochs =
      static_cast<int>(std::clamp(std::min(by_trials, by_time), progress.epoch + 1.0, 1e9));
  called_off_ = !settings_.on_epoch(progress);
}

}  // namespace saltus
