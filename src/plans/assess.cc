#include "plans/assess.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "diagnose/findings.h"
#include "diagnose/importance.h"
#include "diagnose/layers.h"
#include "model/ensemble.h"
#include "model/scorer.h"
#include "plans/fit_intervals.h"

namespace saltus {
namespace {

// The outputs with the least weighted loss: each class's share, or each target's mean or quantile.
std::vector<float> constant_output(const Problem& problem, RowSpan training) {
  const Dataset& data = problem.data;
  const Settings& settings = problem.model.settings;
  const std::size_t width = problem.model.target.outputs();
  const auto weight_of = [&](std::size_t row) {
    return data.weights.empty() ? 1.0 : data.weights[row];
  };
  std::vector<float> constant(width);
  if (settings.task == Task::multiclass) {
    std::vector<double> totals(width);
    for (const std::size_t row : training)
      totals[static_cast<std::size_t>(data.labels[row])] += weight_of(row);
    const double all = std::max(std::reduce(totals.begin(), totals.end()), 1e-300);
    std::ranges::transform(totals, constant.begin(), [&](double total) { return total / all; });
    return constant;
  }
  const bool is_quantile = settings.loss == Loss::quantile || settings.loss == Loss::absolute;
  for (std::size_t t = 0; t < width; ++t) {
    std::vector<std::pair<float, double>> cells;
    double total = 0;
    double weight = 1e-300;
    for (const std::size_t row : training) {
      const float target = data.targets[row * width + t];
      if (std::isnan(target)) continue;
      if (is_quantile) cells.emplace_back(target, weight_of(row));
      total += target * weight_of(row);
      weight += weight_of(row);
    }
    constant[t] = static_cast<float>(total / weight);
    std::ranges::sort(cells);
    for (double below = 0; const auto& [target, own] : cells) {
      if (below < settings.quantile * weight) constant[t] = target;
      below += own;
    }
  }
  return constant;
}

// Across folds, a row's output comes from the networks that did not train on it; otherwise from all
// of them, just as the model predicts.
HeldOut held_out_outputs(const Problem& problem, std::span<const Trained> networks) {
  std::map<std::size_t, std::vector<Trained>> by_fold;
  for (const Trained& network : networks)
    by_fold[problem.model.settings.has_folds() ? network.member->fold : 0].push_back(network);
  HeldOut all;
  for (const auto& entry : by_fold) {
    const Fold& fold = problem.folds[entry.first];
    const std::vector<Trained>& own = entry.second;
    std::vector<float> mean(own[0].member->outputs.size());
    ensemble_mean(
        own.size(), mean, [&](std::size_t n) -> auto& { return own[n].member->outputs; });
    append(all.outputs, mean);
    append(all.rows, fold.scored_rows(problem.model.target.outputs()));
    all.views.resize(all.rows.size(), fold.view);
  }
  return all;
}

Scores scores_of(const Problem& problem, RowSpan rows, std::span<const float> outputs) {
  Scorer scorer(problem.model);
  const Dataset known = problem.data.targets_of(rows);
  scorer.add(decode(problem.model.target, outputs, known.exposures), known);
  return scorer.finish();
}

// The rows of a validation table are left out, as they have no position in the training table.
void keep_predictions(Problem& problem, const HeldOut& held_out) {
  Summary& summary = problem.model.summary;
  if (held_out.rows[0] >= problem.table_rows) return;
  summary.held_out = decode(problem.model.target, held_out.outputs,
                            problem.data.targets_of(held_out.rows).exposures);
  summary.held_out_rows =
      problem.positions.empty() ? held_out.rows : take_rows(problem.positions, 1, held_out.rows);
}

std::optional<double> skill_on(const Problem& problem, RowSpan rows, Workers& workers) {
  const ModelData& model = problem.model;
  std::vector<float> mean(rows.size() * model.target.outputs());
  std::vector<float> own;
  ensemble_mean(
      model.networks.size(), mean, [&](std::size_t n) -> auto& {
        return own = outputs_on(model.settings.device, model.networks[n].shape,
                                model.networks[n].parameters,
                                problem.data.examples(problem.folds[0].view), rows, workers);
      });
  return scores_of(problem, rows, mean).skill;
}

void assess(Problem& problem, const HeldOut& held_out, Workers& workers) {
  ModelData& model = problem.model;
  Summary& summary = model.summary;
  const Fold& fold = problem.folds[0];
  summary.validated = !fold.validation.empty();
  const std::vector<float> constant = constant_output(problem, fold.training);
  const bool has_own_loss = !model.target.has_classes() && model.settings.loss != Loss::squared;
  if (has_own_loss || !problem.data.weights.empty()) model.record.constant = constant;
  summary.scores = scores_of(problem, held_out.rows, held_out.outputs);
  summary.baseline =
      scores_of(problem, held_out.rows,
                take_rows(constant, constant.size(), RowList(held_out.rows.size(), 0)));
  if (summary.validated) keep_predictions(problem, held_out);

  // A hundredth of the rows that training passed over keeps this cheap beside it.
  const RowList rows =
      some_of(fold.training,
              std::clamp<std::size_t>(fold.training.size() * summary.epochs / 100, 100, 1000));
  model.record.training_skill = skill_on(problem, rows, workers);
  if (summary.validated) model.record.validation_skill = summary.scores.skill;
  const auto layers = measure_layers(
      model.networks[0], objective_for(model.settings), problem.data.examples(fold.view),
      RowSpan(rows).first(std::min<std::size_t>(rows.size(), 256)), workers);
  model.record.importance =
      importance_in_outputs(model, problem.data.examples(fold.view), rows, workers);
  summary.findings = diagnose(model, layers, summary.scores, problem.data, rows, workers);
}

}  // namespace

std::vector<Trained> members_of(const Shape& shape, const FitState& result) {
  std::vector<Trained> networks;
  networks.reserve(result.members.size());
  for (const MemberState& member : result.members) networks.push_back({&shape, &member});
  return networks;
}

Scores held_out_scores(const Problem& problem, std::span<const Trained> networks) {
  const HeldOut held_out = held_out_outputs(problem, networks);
  return scores_of(problem, held_out.rows, held_out.outputs);
}

Model finish_model(Problem& problem, std::span<const Trained> networks,
                   std::span<const Trained> judged, const FitState& first, Runner& runner) {
  ModelData& model = problem.model;
  Summary& summary = model.summary;
  for (const Trained& network : networks)
    model.networks.push_back({*network.shape, network.member->kept});
  summary.history = first.history;
  summary.epochs = first.progress.epochs;
  summary.best_epoch = first.progress.kept_epoch;
  if (runner.checkpoint) append(summary.warnings, runner.checkpoint->warnings);
  const HeldOut held_out = held_out_outputs(problem, judged);
  assess(problem, held_out, runner.workers());
  if (summary.validated && !model.target.has_classes() && model.settings.recipe != Recipe::plain)
    model.intervals = fit_intervals(problem, held_out, runner);
  summary.seconds = runner.seconds();
  return Model(std::move(model));
}

}  // namespace saltus
