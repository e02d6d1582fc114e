#include "train/search.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "base/fail.h"
#include "train/design.h"
#include "train/draw.h"
#include "train/referee.h"

namespace saltus {
namespace {

constexpr std::size_t kMostInBracket = 512;  // their networks wait in memory
constexpr std::size_t kMostFinalists = 16;

/// A stage of a bracket. Of its n trials, the best n^power get this share of the folds.
struct Rung {
  double power;
  double folds;
  double time;  // no trial begins it after this share of the bracket's time

  std::size_t depth(std::size_t all_folds) const {
    return static_cast<std::size_t>(std::ceil(folds * static_cast<double>(all_folds) - 1e-9));
  }
};
constexpr Rung kScreening{1, 1.0 / 6, 0.27};
constexpr std::array<Rung, 2> kLaterRungs = {{{0.75, 1.0 / 3, 0.4}, {0.5, 1, 1}}};

// Successive halving. With a trial count alone, no step of it depends on the clock.
class Planner {
 public:
  Planner(const Problem& problem, const TrainOptions& given, const Selection& selection,
          Referee& referee, Stopper& stopper)
      : problem_(problem),
        given_(given),
        selection_(selection),
        referee_(referee),
        stopper_(stopper) {}

  /// The best of the trials that have all their folds.
  Trials run() {
    const std::optional<int> count = problem_.model.options.trials;
    const std::size_t most = count ? *count : SIZE_MAX;
    do {
      run_bracket(std::min(most - trials_.size(), kMostInBracket), !count);
    } while (trials_.size() < most && !referee_.is_over());
    return finalists_;
  }

  std::size_t trials() const { return trials_.size(); }
  Trial& standard() { return trials_[0]; }

 private:
  void run_bracket(std::size_t size, bool fills_time) {
    start_ = stopper_.seconds();
    const std::size_t first = trials_.size();
    Trials field;
    run_rung(kScreening, size, field);
    for (const Rung& rung : kLaterRungs) {
      const double spare =
          fills_time && rung.folds == 1 ? 3 : 1;  // the next best get the time left
      const double places = std::ceil(spare * std::pow(trials_.size() - first, rung.power));
      field.resize(std::min(field.size(), static_cast<std::size_t>(places)));
      forget_all_but(field);
      run_rung(rung, field.size(), field);
    }
    if (first == 0) field.push_back(&standard());
    field.insert(field.end(), finalists_.begin(), finalists_.end());
    finalists_ = selection_.ranked(field, problem_.folds.size());
    for (std::size_t place = finalists_.size(); place-- > kMostFinalists;) {
      if (!finalists_[place]->is_standard()) finalists_.erase(finalists_.begin() + place);
    }
    forget_all_but({});
  }

  // Draws new trials for the places that the field does not fill, and leaves it best first.
  void run_rung(const Rung& rung, std::size_t places, Trials& field) {
    const std::size_t depth = rung.depth(problem_.folds.size());
    const double closing = start_ + rung.time * (referee_.limit() - start_);
    std::size_t entered = 0;
    const auto enter = [&]() -> Trial* {
      // With fewer than two, the later rungs would have nothing to spend their time on.
      if (entered == places || (entered > 1 && stopper_.seconds() >= closing)) return nullptr;
      if (entered == field.size()) field.push_back(draw());
      return field[entered++];
    };
    referee_.run_round(enter, depth);
    if (stopper_.interrupted()) throw Interrupted();
    std::erase(field, &standard());  // it needs no place: it is whole already
    Trials order = selection_.ranked(field, depth, &standard());
    std::ranges::copy_if(field, std::back_inserter(order), [&](const Trial* trial) {
      return trial->has(1) && trial->asked < depth;  // time kept it from this rung
    });
    field = order;
  }

  Trial* draw() {
    const TrainOptions settings = draw_settings(problem_.model, given_, trials_.size());
    return &trials_.emplace_back(Trial{trials_.size(), settings,
                                       shape_for(problem_.model, settings),
                                       std::vector<Fitted>(problem_.folds.size())});
  }

  void forget_all_but(Trials kept) {
    kept.insert(kept.end(), finalists_.begin(), finalists_.end());
    for (Trial& trial : trials_) {
      if (!trial.is_standard() && std::ranges::count(kept, &trial) == 0)
        trial.fits = std::vector<Fitted>();
    }
  }

  const Problem& problem_;
  const TrainOptions& given_;
  const Selection& selection_;
  Referee& referee_;
  Stopper& stopper_;
  std::deque<Trial> trials_;  // by number
  Trials finalists_;
  double start_ = 0;  // of the bracket
};

// With no whole trial, the model is what there is of the standard one. The problem keeps those
// folds.
void salvage(Trial& trial, Problem& problem) {
  const bool has_whole = std::ranges::any_of(trial.fits, &Fitted::is_whole);
  std::erase_if(trial.fits, [&](const Fitted& fitted) {
    return has_whole ? !fitted.is_whole() : fitted.parameters.empty();
  });
  std::vector<Fold> kept;
  for (const Fitted& fitted : trial.fits) kept.push_back(problem.folds[fitted.fold]);
  problem.model.summary.warnings.push_back(fmt::format(
      "the search ended before any trial was whole, so the model has only {} of "
      "{}{}. Raise --time-limit, or use --recipe fast.",
      kept.size(), counted(problem.folds.size(), "network"), has_whole ? "" : ", partly trained"));
  problem.folds = std::move(kept);
}

void adopt(const Trials& picks, Search search, ModelData& model) {
  for (const Trial* trial : picks) {
    Winner& winner = search.winners.emplace_back(Winner{trial->number, {}, trial->loss});
    visit_drawn_options(
        [&](const char* /*name*/, auto field) { winner.options.*field = trial->settings.*field; });
    for (const Fitted& fitted : trial->fits)
      model.networks.push_back({trial->shape, fitted.parameters});
  }
  model.search = std::move(search);
  model.options = picks[0]->settings;
  Summary& summary = model.summary;
  summary.history = picks[0]->fits[0].history;
  summary.best_epoch = summary.epochs = static_cast<int>(summary.history.size());
}

}  // namespace

void run_search(Problem& problem, const TrainOptions& given, Workers& workers, Stopper& stopper,
                const Dispatch& dispatch) {
  const Selection selection(problem);
  Referee referee(problem, given, workers, stopper, dispatch);
  Planner planner(problem, given, selection, referee, stopper);
  const Trials finalists = planner.run();
  problem.model.summary.ending = referee.ending();
  for (Trial* trial : finalists) trial->loss = selection.loss({trial}, problem.folds.size());
  Search search{planner.trials(), referee.fits_done(), planner.standard().loss};
  Trials picks = selection.pick(finalists);
  if (!picks.empty()) {
    search.loss = selection.loss(picks, problem.folds.size());
  } else {
    salvage(*picks.emplace_back(&planner.standard()), problem);
    if (problem.folds.empty() || !referee.is_over())
      throw Diverged("training diverged in every trial. Try a lower --learning-rate, or --clip 1.");
  }
  adopt(picks, search, problem.model);
}

}  // namespace saltus
