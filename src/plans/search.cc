#include "plans/search.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "base/fail.h"
#include "plans/assess.h"
#include "plans/draw.h"
#include "plans/selection.h"

namespace saltus {
namespace {

constexpr std::size_t kMostInBracket = 512;  // their networks wait in memory
constexpr std::size_t kMostFinalists = 16;

/// A stage of a bracket. Of its n trials, the best n^power get this share of the folds.
struct Rung {
  double power;
  double folds;
  double time;  // no trial begins it after this share of the bracket's time
};
constexpr Rung kScreening{1, 1.0 / 6, 0.27};
constexpr std::array<Rung, 2> kLaterRungs = {{{0.75, 1.0 / 3, 0.4}, {0.5, 1, 1}}};

Fit trial_fit(const Problem& problem, const Trial& trial, const TrainOptions& given,
              double deadline) {
  Fit fit = problem.fit(trial.settings, given, deadline);
  fit.variant = trial.number;
  // One fold has too few rows to choose an epoch by, so the last is kept unless the user says.
  fit.selects_epoch = fit.settings.patience > 0 || fit.settings.schedule == Schedule::plateau;
  return fit;
}

// With a trial count and no time limit, no step of it depends on the clock.
class SuccessiveHalving {
 public:
  SuccessiveHalving(const Problem& problem, const TrainOptions& given, Runner& runner,
                    double deadline)
      : selection(problem),
        problem_(problem),
        given_(given),
        runner_(runner),
        deadline_(deadline) {}

  /// The best of the trials that have all their folds.
  Trials run() {
    const std::size_t most = settings_.trials > 0 ? settings_.trials : SIZE_MAX;
    do {
      run_bracket(std::min(most - trials.size(), kMostInBracket));
    } while (trials.size() < most && !is_over());
    return finalists_;
  }

  bool is_over() const { return runner_.is_cancelled() || runner_.seconds() >= deadline_; }

  Selection selection;
  std::deque<Trial> trials;  // by number

 private:
  void run_bracket(std::size_t size) {
    start_ = runner_.seconds();
    const std::size_t first = trials.size();
    Trials field;
    run_rung(kScreening, size, field);
    for (const Rung& rung : kLaterRungs) {
      // With only a time limit, the next best trials use up the time that is left.
      const double spare = settings_.trials == 0 && rung.folds == 1 ? 3 : 1;
      const double places = std::ceil(spare * std::pow(trials.size() - first, rung.power));
      field.resize(std::min(field.size(), static_cast<std::size_t>(places)));
      forget_all_but(field);
      run_rung(rung, field.size(), field);
    }
    if (first == 0) field.push_back(&trials[0]);
    append(field, finalists_);
    finalists_ = selection.ranked(field, folds_);
    for (std::size_t place = finalists_.size(); place-- > kMostFinalists;) {
      if (!finalists_[place]->is_standard()) finalists_.erase(finalists_.begin() + place);
    }
    forget_all_but({});
  }

  // Draws new trials for the places that `field` does not fill, trains each up to the rung's folds
  // (the standard one on all of them), and leaves `field` best first.
  void run_rung(const Rung& rung, std::size_t places, Trials& field) {
    const auto depth =
        static_cast<std::size_t>(std::ceil(rung.folds * static_cast<double>(folds_) - 1e-9));
    const double closing = start_ + rung.time * (deadline_ - start_);
    std::size_t entered = 0;
    const auto next = [&]() -> std::optional<Fit> {
      if (!trials.empty() && is_over())
        return std::nullopt;  // however late it is, a model needs one fit
      while (entered == 0 ||
             field[entered - 1]->asked >= (field[entered - 1]->is_standard() ? folds_ : depth)) {
        // With fewer than two, the later rungs would have nothing to spend their time on.
        if (entered == places || (entered > 1 && runner_.seconds() >= closing)) return std::nullopt;
        if (entered++ == field.size()) field.push_back(draw());
      }
      return next_fit(*field[entered - 1]);
    };
    const auto deliver = [&](const Fit& fit, FitState result) {
      trials[fit.id / folds_].fits[fit.id % folds_] = std::move(result);
    };
    runner_.run({next, deliver, [&](double done) { return expected_fits(done); }, problem_.folds,
                 &problem_.data},
                1);

    std::erase(field, &trials[0]);  // it needs no place, as it is whole already
    Trials order = selection.ranked(field, depth, &trials[0]);
    std::ranges::copy_if(field, std::back_inserter(order), [&](const Trial* trial) {
      return trial->has(1) && trial->asked < depth;  // time kept it from this rung
    });
    field = order;
  }

  Fit next_fit(Trial& trial) const {
    const std::size_t fold = trial.asked++;
    Fit fit = trial_fit(problem_, trial, given_, deadline_);
    fit.id = trial.number * folds_ + fold;
    fit.folds = fit.folds.subspan(fold, 1);
    return fit;
  }

  // On average, a trial takes about half the folds.
  double expected_fits(double done) const {
    const double by_trials =
        settings_.trials > 0 ? 0.5 * settings_.trials * settings_.members : INFINITY;
    return std::min(by_trials, done * deadline_ / runner_.seconds());
  }

  Trial* draw() {
    const Settings settings = draw_settings(problem_.model, trials.size());
    return &trials.emplace_back(Trial{trials.size(), settings, shape_for(problem_.model, settings),
                                      std::vector<FitState>(folds_)});
  }

  void forget_all_but(Trials kept) {
    append(kept, finalists_);
    for (Trial& trial : trials) {
      if (!trial.is_standard() && std::ranges::count(kept, &trial) == 0)
        trial.fits = std::vector<FitState>();
    }
  }

  const Problem& problem_;
  const TrainOptions& given_;
  const Settings& settings_ = problem_.model.settings;
  const std::size_t folds_ = problem_.folds.size();
  Runner& runner_;
  double deadline_;
  Trials finalists_;
  double start_ = 0;  // of the bracket
};

// With no whole trial, the model has the standard trial's whole networks, or else those that had
// the most epochs.
void salvage(Trial& trial, Messages& warnings) {
  const std::size_t all = trial.fits.size();
  std::erase_if(trial.fits, [](const FitState& fit) { return fit.members.empty(); });
  if (trial.fits.empty()) return;
  const auto length = [](const FitState& fit) {
    return std::pair(fit.is_whole(), fit.is_whole() ? 0 : fit.progress.epochs);
  };
  const auto [has_whole, epochs] = length(*std::ranges::max_element(trial.fits, {}, length));
  std::erase_if(trial.fits, [&, least = std::pair(has_whole, epochs / 2)](const FitState& fit) {
    return length(fit) < least;
  });
  warnings.emplace_back(
      fmt::format("the search ended before any trial was whole, so the model has only {} of {}{}. "
                  "Raise {}, or use {}.",
                  trial.fits.size(), counted(all, "network"), has_whole ? "" : ", partly trained",
                  option("time_limit"), option("recipe", "fast")));
}

// Each pick on the final folds, if there are any.
std::vector<FitState> refit(const Problem& problem, const Trials& picks, const TrainOptions& given,
                            Runner& runner, double deadline) {
  std::vector<Fit> fits;
  for (std::size_t p = 0; p < picks.size() && !problem.final_folds.empty(); ++p) {
    fits.push_back(problem.final_fit(trial_fit(problem, *picks[p], given, deadline),
                                     picks[p]->settings, picks[p]->fits[0].progress, deadline));
    fits[p].id = p;
    if (picks.size() > 1) fits[p].folds = fits[p].folds.first(problem.folds.size());
  }
  std::vector<FitState> results = runner.run_quietly(fits);
  for (const FitState& result : results) check_finite(fits[result.id], result);
  return results;
}

}  // namespace

Model search(Problem& problem, const TrainOptions& given, Runner& runner, double deadline) {
  ModelData& model = problem.model;
  const std::size_t fits_before = runner.fits_done();
  const double share = problem.final_folds.empty() ? 1 : 0.7;  // the rest is for the refits
  SuccessiveHalving halving(problem, given, runner,
                            runner.seconds() + share * (deadline - runner.seconds()));
  const Trials finalists = halving.run();
  model.summary.ending = runner.is_cancelled() ? Ending::callback
                         : halving.is_over()   ? Ending::time_limit
                                               : Ending::trials;

  for (Trial* trial : finalists)
    trial->loss = halving.selection.loss({trial}, problem.folds.size());
  Search& record = model.search.emplace(
      Search{halving.trials.size(), runner.fits_done() - fits_before, halving.trials[0].loss});
  Trials picks = halving.selection.pick(finalists);
  if (!picks.empty()) record.loss = halving.selection.loss(picks, problem.folds.size());
  if (picks.empty()) salvage(*picks.emplace_back(&halving.trials[0]), model.summary.warnings);
  if (picks[0]->fits.empty() || (!record.loss && !halving.is_over()))
    fail("training diverged in every trial. Try a lower {}, or {}.", option("learning_rate"),
         option("clip", "1"));

  std::vector<Trained> networks;
  for (const Trial* trial : picks) {
    record.winners.push_back({trial->number, drawn_part(trial->settings), trial->loss});
    for (const FitState& fit : trial->fits) append(networks, members_of(trial->shape, fit));
  }
  const std::vector<FitState> refitted = refit(problem, picks, given, runner, deadline);
  std::vector<Trained> final_networks;
  for (const FitState& result : refitted)
    append(final_networks, members_of(picks[result.id]->shape, result));
  model.settings = picks[0]->settings;
  return finish_model(problem, refitted.empty() ? networks : final_networks, networks,
                      picks[0]->fits[0], runner);
}

}  // namespace saltus
