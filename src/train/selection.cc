#include "train/selection.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/limits.h"

namespace saltus {
namespace {

// The weighted sum of the rows' log losses.
double class_loss(const Dataset& rows, std::span<const float> outputs, bool is_softmax) {
  const std::size_t width = outputs.size() / rows.rows;
  const auto surprise = [](float probability) { return -std::log(std::max(probability, 1e-7F)); };
  double total = 0;
  for (std::size_t r = 0; r < rows.rows; ++r) {
    const float* own = &outputs[r * width];
    double loss = is_softmax ? surprise(own[static_cast<std::size_t>(rows.targets[r])]) : 0;
    for (std::size_t t = 0; t < width && !is_softmax; ++t)
      loss += surprise(rows.targets[r * width + t] > 0 ? own[t] : 1 - own[t]);
    total += rows.weights.empty() ? loss : rows.weights[r] * loss;
  }
  return total;
}

// The same for the training loss of a regression, from a network that passes its inputs through.
double number_loss(const Dataset& rows, std::vector<float> outputs, const Objective& objective) {
  const std::size_t width = outputs.size() / rows.rows;
  const bool is_count = objective.loss == Loss::poisson;
  for (float& output : outputs) output = is_count ? std::log(std::max(output, 1e-30F)) : output;
  std::vector<float> identity(width * width);
  for (std::size_t i = 0; i < identity.size(); i += width + 1) identity[i] = 1;
  const Shape shape{width, {{width, is_count ? Activation::exp : Activation::identity}}, false};
  Examples<float> examples = rows.examples();
  examples.inputs = {outputs.data()};
  Workers alone(1);
  return make_learner<float>(shape, objective, {.batch_size = rows.rows, .alone = false},
                             {identity})
             ->loss(examples, all_rows(rows.rows), alone) *
         static_cast<double>(rows.rows);
}

}  // namespace

bool Trial::has(std::size_t folds) const {
  return std::ranges::all_of(std::span(fits).first(folds), &Fitted::is_whole);
}

Selection::Selection(const Problem& problem) : problem_(problem) {
  const Dataset& data = problem.data;
  for (std::size_t f = 0; f < problem.folds.size(); ++f) {
    const RowList rows = judging_rows(problem, f);
    held_out_.push_back(
        {.rows = rows.size(),
         .targets = take_rows(data.targets, data.targets.size() / data.rows, rows),
         .weights = take_rows(data.weights, data.weights.size() / data.rows, rows)});
  }
}

double Selection::loss(const Trials& blend, std::size_t folds) const {
  const ModelData& model = problem_.model;
  double total = 0;
  double rows = 0;
  for (std::size_t f = 0; f < folds; ++f) {
    if (held_out_[f].rows == 0) continue;
    std::vector<float> mean(blend[0]->fits[f].outputs.size());
    for (const Trial* trial : blend) {
      for (std::size_t i = 0; i < mean.size(); ++i)
        mean[i] += trial->fits[f].outputs[i] / static_cast<float>(blend.size());
    }
    total += model.target.has_classes()
                 ? class_loss(held_out_[f], mean, model.target.task == Task::multiclass)
                 : number_loss(held_out_[f], mean, objective_for(model.options));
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
  constexpr std::size_t kMostPicks = 5;
  constexpr std::size_t kLeastRowsToTrust = 2000;
  std::size_t rows = 0;
  for (const Dataset& fold : held_out_) rows += fold.rows;
  if (problem_.model.options.validation) rows = held_out_[0].rows;  // the members share them
  // A tie on the held-out rows goes to the larger ensemble, which is the safer on new rows.
  const double slack = 1 + 0.2 / std::sqrt(static_cast<double>(rows));
  Trials picks;
  // Among many trials, few rows mostly reward luck, so the standard networks stay.
  if (rows < kLeastRowsToTrust)
    std::ranges::copy_if(trials, std::back_inserter(picks), &Trial::is_standard);
  if (!picks.empty()) std::erase(trials, picks[0]);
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
