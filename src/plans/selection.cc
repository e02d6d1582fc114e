#include "plans/selection.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/limits.h"
#include "model/ensemble.h"
#include "model/loss.h"

namespace saltus {

bool Trial::has(std::size_t folds) const {
  return std::ranges::all_of(std::span(fits).first(folds), &FitState::is_whole);
}

Selection::Selection(const Problem& problem) : problem_(problem) {
  for (const Fold& fold : problem.folds)
    held_out_.push_back(problem.data.targets_of(fold.scored_rows(problem.model.target.outputs())));
}

double Selection::loss(const Trials& blend, std::size_t folds) const {
  double total = 0;
  double rows = 0;
  for (std::size_t f = 0; f < folds; ++f) {
    if (held_out_[f].rows == 0) continue;
    const auto outputs_of = [&](std::size_t t) -> auto& {
      return blend[t]->fits[f].members[0].outputs;
    };
    std::vector<float> mean(outputs_of(0).size());
    ensemble_mean(blend.size(), mean, outputs_of);
    total += total_loss(problem_.model, held_out_[f], std::move(mean));
    rows += static_cast<double>(held_out_[f].rows);
  }
  return std::isfinite(total) ? total / rows : INFINITY;
}

Trials Selection::ranked(Trials trials, std::size_t folds, Trial* partner) const {
  std::vector<std::tuple<double, std::size_t, Trial*>> scores;
  for (Trial* trial : trials) {
    if (!trial->has(folds)) continue;
    double score = loss({trial}, folds);
    if (partner != nullptr && partner->has(folds))
      score = std::min(score, loss({trial, trial, partner}, folds));
    scores.emplace_back(score, trial->number, trial);
  }
  std::sort(scores.begin(), scores.end());
  trials.clear();
  for (const auto& score : scores) trials.push_back(std::get<Trial*>(score));
  return trials;
}

Trials Selection::pick(Trials trials) const {
  constexpr std::size_t kMostPicks = 6;
  constexpr std::size_t kLeastRowsToTrust = 2000;
  constexpr double kGainOverStandard = 0.95;
  constexpr double kSeriesGain = 0.9;
  std::size_t rows = 0;
  for (const Dataset& fold : held_out_) rows += fold.rows;
  if (!problem_.model.settings.has_folds()) rows = held_out_[0].rows;  // the members share them
  // A tie on the held-out rows goes to the larger ensemble, which is the safer on new rows.
  // But a series is judged on one period alone, which a trial can suit by luck.
  const bool is_series = !problem_.model.settings.time.empty();
  const double slack = is_series ? kSeriesGain : 1 + 0.2 / std::sqrt(static_cast<double>(rows));
  Trials picks;
  // The best of many trials is partly lucky, so the standard networks stay unless many rows show
  // them to be clearly worse.
  const auto standard = std::ranges::find_if(trials, &Trial::is_standard);
  if (standard != trials.end() && (is_series || rows < kLeastRowsToTrust ||
                                   *trials[0]->loss > kGainOverStandard * *(*standard)->loss)) {
    picks.push_back(*standard);
    trials.erase(standard);
  }
  double current = picks.empty() ? INFINITY : loss(picks, held_out_.size());
  std::size_t largest = picks.empty() ? 0 : parameter_count(picks[0]->shape);
  while (picks.size() < kMostPicks && !trials.empty()) {
    std::vector<double> losses;
    for (Trial* trial : trials) {
      Trials blend = picks;
      blend.push_back(trial);
      losses.push_back(loss(blend, held_out_.size()));
    }
    const auto best = std::min_element(losses.begin(), losses.end());
    const auto chosen = trials.begin() + (best - losses.begin());
    largest = std::max(largest, parameter_count((*chosen)->shape));
    const bool is_too_large = largest * held_out_.size() * (picks.size() + 1) > limits::kParameters;
    if (!picks.empty() && (*best > slack * current || is_too_large)) break;
    current = std::min(current, *best);
    picks.push_back(*chosen);
    trials.erase(chosen);
  }
  return picks;
}

}  // namespace saltus
