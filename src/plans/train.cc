// The plan behind `train`: one fit, or a search.
#include "plans/train.h"

#include "base/fail.h"
#include "base/limits.h"
#include "plans/adapt.h"
#include "plans/copies.h"
#include "plans/sampling.h"
#include "plans/search.h"
#include "table/columns.h"

namespace saltus {
namespace {

// Under a time limit, this keeps each scoring to about a hundredth of the time.
constexpr double kScoringWork = 4e8;  // rows × parameters, for each thread and second

// A run with a checkpoint keeps all its rows, as it is to go on later.
double seconds_to_plan_for(const TrainOptions& given, double seconds) {
  return given.checkpoint.empty() && given.resume.empty() ? seconds : INFINITY;
}

struct Prepared {
  Problem problem;
  std::vector<Probe> probes{};
  FitState judged{};  // on the folds, if the model's own members have other ones

  Fit main_fit(const TrainOptions& given, double deadline) const {
    const Settings& settings = problem.model.settings;
    return problem.final_fit(problem.fit(settings, given, deadline), settings, judged.progress,
                             deadline);
  }
};

Prepared prepare(const Table& whole, const TrainingTable* sample, const TrainOptions& given,
                 double seconds, Runner& runner) {
  const double deadline = runner.seconds() + seconds;
  Workers& workers = runner.workers();
  const double budget = seconds * static_cast<double>(workers.threads());
  const bool is_whole = sample == nullptr || sample->positions.empty();
  const auto own = is_whole ? sample_of(whole_table(whole), given, seconds) : std::nullopt;
  if (own) sample = &*own;
  const Table& table = own ? own->table : whole;
  Problem problem(table, given, workers, std::nullopt,
                  sample != nullptr ? sample->others.get() : nullptr);
  if (sample != nullptr) problem.positions = sample->positions;
  if (Summary& summary = problem.model.summary; summary.copies > 0)
    summary.warnings.emplace_back(copies_warning(summary.copies));
  problem.load(table, given, workers);
  const std::size_t parameters =
      parameter_count(shape_for(problem.model, problem.model.settings)) * problem.folds.size();
  const double scored = std::clamp(budget * kScoringWork / static_cast<double>(parameters), 2000.0,
                                   double{limits::kRows});
  for (Fold& fold : problem.folds)
    fold.validation = thinned(fold.validation, static_cast<std::size_t>(scored));
  std::vector<Probe> probes = adapt(problem, table, given, runner, deadline);
  if (const OtherRows* rest = std::exchange(problem.others, nullptr))
    problem.store =
        store_rows(*rest, problem.model, std::exchange(problem.other_inputs, {}), given, runner);
  if (problem.final_folds.empty() || given.recipe == Recipe::best)
    return {std::move(problem), std::move(probes)};
  for (Probe& probe : probes) {
    if (probe.result.progress.epochs == problem.model.settings.epochs)
      return {std::move(problem), {}, std::move(probe.result)};
  }
  const Fit fit =
      problem.fit(problem.model.settings, given, 0.7 * runner.seconds() + 0.3 * deadline);
  FitState judged = runner.run_quietly(fit);
  check_finite(fit, judged);
  return {std::move(problem), {}, std::move(judged)};
}

Model finish(Prepared& prepared, const Fit& fit, const FitState& result, const TrainOptions& given,
             Runner& runner) {
  auto& [problem, probes, judged] = prepared;
  check_finite(fit, result);
  Summary& summary = problem.model.summary;
  summary.ending = *result.ending;
  if (given.recipe == Recipe::best)
    summary.warnings.emplace_back(
        "with no held-out rows to judge trials by, the model has the standard recipe's settings.");
  const std::vector<Trained> networks = blend(problem, members_of(fit.shape, result), probes);
  return finish_model(problem, networks,
                      judged.members.empty() ? networks : members_of(fit.shape, judged), result,
                      runner);
}

}  // namespace

std::vector<Model> train_each(std::span<const Table> tables, const TrainOptions& given,
                              Runner& runner, double deadline, const TrainingTable* sample) {
  const double seconds = seconds_to_plan_for(
      given, (deadline - runner.seconds()) / static_cast<double>(tables.size()));
  if (std::isfinite(deadline))
    deadline -= 0.04 * (deadline - runner.seconds());  // for scoring the result
  std::vector<Prepared> problems;
  for (const Table& table : tables)
    problems.push_back(prepare(table, sample, given, seconds, runner));
  Problem& first = problems[0].problem;
  if (!given.checkpoint.empty() || !given.resume.empty())
    runner.checkpoint.emplace(given, first.model.settings, first.data, first.folds,
                              first.store.get());
  if (given.recipe == Recipe::best && !first.folds[0].validation.empty())
    return {search(first, given, runner, deadline)};

  std::vector<Fit> fits;
  fits.reserve(problems.size());
  for (const Prepared& one : problems) fits.push_back(one.main_fit(given, deadline));
  const std::vector<FitState> results = runner.run(fits);
  std::vector<Model> models;
  for (std::size_t p = 0; p < problems.size(); ++p)
    models.push_back(finish(problems[p], fits[p], results[p], given, runner));
  return models;
}

Model train(const Table& table, const TrainOptions& options) {
  Runner runner(options);
  return train_each({&table, 1}, options, runner, runner.deadline())[0];
}

TrainingTable read_for_training(Source& source, const TrainOptions& options) {
  check_ranges(options);
  const Runner clock(options);
  const WholeTable whole = whole_table(source);
  auto sample =
      sample_of(whole, options, seconds_to_plan_for(options, clock.deadline() - clock.seconds()));
  return sample ? std::move(*sample) : TrainingTable{read_table(source)};
}

Model train(const TrainingTable& rows, const TrainOptions& options) {
  Runner runner(options);
  return train_each({&rows.table, 1}, options, runner, runner.deadline(), &rows)[0];
}

}  // namespace saltus
