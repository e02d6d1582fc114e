// The plan behind `train`: one fit, or a search.
#include "plans/train.h"

#include "base/fail.h"
#include "plans/adapt.h"
#include "plans/copies.h"
#include "plans/search.h"
#include "table/columns.h"

namespace saltus {
namespace {

// Under a time limit, the work round the training is bounded by these, for each thread and second.
// They keep preparation to about a sixth of the time, and each scoring to about a hundredth.
constexpr double kCellsPrepared = 4e6;
constexpr double kScoringWork = 4e8;  // rows × parameters

Table sample_of(const Table& table, const TrainOptions& given, double rows) {
  RowList some;
  Random random(given.seed);
  const double gap = static_cast<double>(table.rows) / rows;
  for (double start = 0; start + gap <= static_cast<double>(table.rows); start += gap) {
    const auto first = static_cast<std::uint32_t>(start);
    some.push_back(first + random.below(static_cast<std::uint32_t>(start + gap) - first));
  }
  Table sample = take_rows(Roles(table, given).without_identifiers(table), some);
  sample.warnings.push_back(fmt::format("the time limit allows only a random {} of the {}.",
                                        grouped(sample.rows), counted(table.rows, "row")));
  return sample;
}

struct Prepared {
  Problem problem;
  std::vector<Probe> probes{};
  FitState judged{};  // on the folds, if the model's own members have other ones

  Fit main_fit(const TrainOptions& given, double deadline) const {
    const Fit fit = problem.fit(problem.model.settings, given, deadline);
    return judged.members.empty() ? fit : problem.refit(fit, judged.progress, deadline);
  }
};

Prepared prepare(const Table& whole, const TrainOptions& given, double seconds, Runner& runner) {
  const double deadline = runner.seconds() + seconds;
  Workers& workers = runner.workers();
  const double budget = seconds * static_cast<double>(workers.threads());
  const double rows =
      std::max(budget * kCellsPrepared, 1e6) / static_cast<double>(whole.columns.size() + 4);
  std::optional<Table> sample;
  if (static_cast<double>(whole.rows) > std::max(rows, 1000.0))
    sample = sample_of(whole, given, std::max(rows, 1000.0));
  const Table& table = sample ? *sample : whole;

  Problem problem(table, given, workers);
  if (Summary& summary = problem.model.summary; summary.copies > 0)
    summary.warnings.emplace_back(copies_warning(summary.copies));
  problem.load(table, given, workers);
  const std::size_t parameters =
      parameter_count(shape_for(problem.model, problem.model.settings)) * problem.folds.size();
  const double scored =
      std::clamp(budget * kScoringWork / static_cast<double>(parameters), 2000.0, 1e10);
  for (Fold& fold : problem.folds)
    fold.validation = thinned(fold.validation, static_cast<std::size_t>(scored));
  std::vector<Probe> probes = adapt(problem, table, given, runner, deadline);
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
                              Runner& runner, double deadline) {
  // A run with a checkpoint keeps all its rows, as it is to go on later.
  const bool has_checkpoint = !given.checkpoint.empty() || !given.resume.empty();
  const double seconds = has_checkpoint
                             ? INFINITY
                             : (deadline - runner.seconds()) / static_cast<double>(tables.size());
  if (std::isfinite(deadline))
    deadline -= 0.04 * (deadline - runner.seconds());  // for scoring the result
  std::vector<Prepared> problems;
  for (const Table& table : tables) problems.push_back(prepare(table, given, seconds, runner));
  Problem& first = problems[0].problem;
  if (has_checkpoint)
    runner.checkpoint.emplace(given, first.model.settings, first.data, first.folds);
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

}  // namespace saltus
