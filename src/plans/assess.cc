#include "plans/assess.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "diagnose/findings.h"
#include "diagnose/layers.h"
#include "model/ensemble.h"
#include "model/scorer.h"

namespace saltus {
namespace {

// The mean target, or each class's share.
std::vector<float> constant_output(const Problem& problem, RowSpan training) {
  const Target& target = problem.model.target;
  const std::size_t width = target.outputs();
  std::vector<double> totals(width);
  for (const std::size_t row : training) {
    if (target.task == Task::multiclass) {
      ++totals[static_cast<std::size_t>(problem.data.labels[row])];
    } else {
      for (std::size_t t = 0; t < width; ++t) totals[t] += problem.data.targets[row * width + t];
    }
  }
  for (double& total : totals) total /= static_cast<double>(training.size());
  return {totals.begin(), totals.end()};
}

// Scores `outputs_of(rows, networks)` on each distinct fold's rows, with that fold's networks.
template <class Outputs>
Scores score_folds(const Problem& problem, std::span<const Trained> networks,
                   const Outputs& outputs_of) {
  const Target& target = problem.model.target;
  std::map<std::size_t, std::vector<Trained>> by_fold;
  for (const Trained& network : networks)
    by_fold[problem.model.settings.has_folds() ? network.member->fold : 0].push_back(network);
  Scorer scorer(target, problem.model.schema);
  for (const auto& [fold, own] : by_fold) {
    const RowList rows = problem.folds[fold].scored_rows(target.outputs());
    scorer.add(decode(target, outputs_of(rows, own)),
               take_rows(problem.data.labels, target.columns.size(), rows));
  }
  return scorer.finish();
}

std::optional<double> skill_on(const Problem& problem, RowSpan rows, Workers& workers) {
  const ModelData& model = problem.model;
  std::vector<float> mean(rows.size() * model.target.outputs());
  std::vector<float> own;
  ensemble_mean(
      model.networks.size(), mean, [&](std::size_t n) -> auto& {
        return own = outputs_on(model.settings.device, model.networks[n].shape,
                                model.networks[n].parameters, problem.data, rows, workers);
      });
  Scorer scorer(model.target, model.schema);
  scorer.add(decode(model.target, mean), problem.data.targets_of(rows).labels);
  return scorer.finish().skill;
}

void assess(Problem& problem, std::span<const Trained> networks, Workers& workers) {
  ModelData& model = problem.model;
  Summary& summary = model.summary;
  const Fold& fold = problem.folds[0];
  summary.validated = !fold.validation.empty();
  summary.scores = held_out_scores(problem, networks);
  const std::vector<float> constant = constant_output(problem, fold.training);
  summary.baseline = score_folds(problem, networks, [&](RowSpan rows, const auto& /*own*/) {
    return take_rows(constant, constant.size(), RowList(rows.size(), 0));
  });

  // A hundredth of the rows that training passed over keeps this cheap beside it.
  const RowList rows =
      some_of(fold.training,
              std::clamp<std::size_t>(fold.training.size() * summary.epochs / 100, 100, 1000));
  model.record.training_skill = skill_on(problem, rows, workers);
  if (summary.validated) model.record.validation_skill = summary.scores.skill;
  const auto layers =
      measure_layers(model.networks[0], objective_for(model.settings), problem.data.examples(),
                     RowSpan(rows).first(std::min<std::size_t>(rows.size(), 256)), workers);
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
  return score_folds(problem, networks, [](RowSpan /*rows*/, const std::vector<Trained>& own) {
    std::vector<float> mean(own[0].member->outputs.size());
    ensemble_mean(
        own.size(), mean, [&](std::size_t n) -> auto& { return own[n].member->outputs; });
    return mean;
  });
}

Model finish_model(Problem& problem, std::span<const Trained> networks, const FitState& first,
                   Runner& runner) {
  ModelData& model = problem.model;
  Summary& summary = model.summary;
  for (const Trained& network : networks)
    model.networks.push_back({*network.shape, network.member->kept});
  summary.history = first.history;
  summary.epochs = first.progress.epochs;
  summary.best_epoch = first.progress.kept_epoch;
  if (runner.checkpoint) append(summary.warnings, runner.checkpoint->warnings);
  assess(problem, networks, runner.workers());
  summary.seconds = runner.seconds();
  return Model(std::move(model));
}

}  // namespace saltus
