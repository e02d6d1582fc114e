// The plan behind `compare`. Activations get the same splits and seeds, and each at its best rate.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/cores.h"
#include "base/fail.h"
#include "diagnose/layers.h"
#include "features/sample.h"
#include "plans/assess.h"
#include "table/columns.h"

namespace saltus {
namespace {

struct Run {
  Activation activation = Activation::identity;
  double rate = 0;
  std::size_t seed = 0;
  double loss = INFINITY;  // stays so if it diverges
  double score = 0;
  std::vector<EpochReport> history{};
  std::vector<LayerReport> layers{};
};

void record(Run& run, const Problem& problem, const Fit& fit, const FitState& result) {
  if (result.members.empty()) return;
  const Scores scores = held_out_scores(problem, members_of(fit.shape, result));
  run.score = scores.accuracy.value_or(scores.r2.value_or(0));
  run.loss = result.progress.lowest_loss.value_or(result.progress.loss);
  run.history = result.history;
  Workers alone(1);
  run.layers =
      measure_layers({fit.shape, result.members[0].kept}, objective_for(fit.settings),
                     problem.data.examples(), some_of(problem.folds[0].training, 512), alone);
}

double hidden_share(const std::vector<LayerReport>& layers,
                    std::optional<double> LayerReport::*share) {
  double flat = 0;
  double units = 0;
  for (const LayerReport& layer : layers) {
    flat += (layer.*share).value_or(0) * static_cast<double>(layer.units);
    units += layer.*share ? static_cast<double>(layer.units) : 0;
  }
  return flat / units;
}

std::vector<double> losses_of(const std::vector<Run>& runs) {
  std::vector<double> losses(runs.size());
  std::transform(runs.begin(), runs.end(), losses.begin(), [](const Run& run) { return run.loss; });
  return losses;
}

double sample_deviation(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  return moments_of(values).deviation * std::sqrt(count / (count - 1));
}

// A paired t-test at 5%. A gap of under 1% counts as a tie however steady it is.
bool is_tie(const std::vector<double>& best, std::vector<double> other) {
  constexpr std::array kCritical = {12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26};
  std::transform(other.begin(), other.end(), best.begin(), other.begin(), std::minus());
  const double gap = moments_of(other).mean;
  const double error = sample_deviation(other) / std::sqrt(static_cast<double>(other.size()));
  return gap <= std::max(kCritical.at(std::min(other.size() - 2, kCritical.size() - 1)) * error,
                         0.01 * moments_of(best).mean);
}

Contender summarise(const std::vector<Run>& runs) {
  Contender result{runs[0].activation, runs[0].rate};
  if (std::any_of(runs.begin(), runs.end(), [](const Run& run) { return std::isinf(run.loss); }))
    return result;
  result.loss = moments_of(losses_of(runs)).mean;
  result.spread = sample_deviation(losses_of(runs));
  result.layers = runs[0].layers;
  const auto count = static_cast<double>(runs.size());
  for (const Run& run : runs) {
    const auto near_best =
        std::find_if(run.history.begin(), run.history.end() - 1, [&](const EpochReport& epoch) {
          return epoch.validation_loss.value_or(epoch.loss) <= 1.02 * run.loss;
        });
    result.score += run.score / count;
    result.epochs += near_best->epoch / count;
    result.seconds += near_best->seconds / count;
    result.dead += hidden_share(run.layers, &LayerReport::dead) / count;
    result.saturated += hidden_share(run.layers, &LayerReport::saturated) / count;
    result.gradient += run.history[0].gradients[0] / count;
    result.histories.push_back(run.history);
  }
  return result;
}

std::string recommend(const Comparison& comparison) {
  const Contender& best = comparison.results[0];
  constexpr double kFarApart = 1.1;
  std::vector<std::string_view> ties;
  std::vector<std::string_view> unsure;
  for (const Contender& other : std::span(comparison.results).subspan(1)) {
    if (other.ties_with_best)
      (*other.loss > kFarApart * *best.loss ? unsure : ties).push_back(name_of(other.activation));
  }
  std::string text = fmt::format("Use {}, at a learning rate of {:g}: it has the lowest {} loss.",
                                 name_of(best.activation), best.learning_rate,
                                 comparison.validated ? "validation" : "training");
  if (!ties.empty())
    text += fmt::format(" Its lead over {} is only noise at {} seeds.", fmt::join(ties, ", "),
                        comparison.seeds);
  if (!unsure.empty())
    text +=
        fmt::format(" Too few seeds to tell it from {}, though the gap is wide: use more seeds.",
                    fmt::join(unsure, ", "));
  if (ties.empty() && unsure.empty() && comparison.results.size() > 1)
    text += " Its lead is more than noise.";
  if (comparison.options.recipe == Recipe::plain)
    text += " The default recipe, standard, usually scores better still.";
  return text;
}

class Comparer {
 public:
  Comparer(const Table& table, TrainOptions options, const CompareOptions& contest)
      : given_(std::move(options)), runner_(given_) {
    using A = Activation;
    activations_ = given_.activation.value_or(
        std::vector{A::sigmoid, A::tanh, A::relu, A::leaky_relu, A::gelu, A::silu});
    given_.activation.reset();
    given_.recipe = given_.recipe.value_or(Recipe::plain);
    if (given_.recipe == Recipe::plain) {
      given_.epochs = given_.epochs.value_or(100);
      given_.patience = given_.patience.value_or(10);
      if (!given_.validation && table.rows >= 20) given_.validation = 0.2;
    }
    const Roles roles(table, given_);
    given_.task = roles.target.task;
    RowList rows = some_of(roles.rows, contest.sample > 0 ? contest.sample : table.rows);
    std::sort(rows.begin(), rows.end());
    const Table sample = take_rows(roles.without_identifiers(table), rows);
    for (TrainOptions each = given_; std::ssize(problems_) < contest.seeds; ++each.seed)
      problems_.emplace_back(sample, each, runner_.workers()).load(sample, each, runner_.workers());
    const ModelData& model = problems_[0].model;
    if (model.settings.layers.empty() || activations_.empty())
      misuse("compare needs a hidden layer, and activations to put in it.");
    for (const Activation activation : activations_)
      check_shape({1, {hidden_layer(1, activation), {1}}}, 1);
    result_ = {options_of(model.settings), rows.size(), roles.rows.size(), contest.seeds,
               !problems_[0].folds[0].validation.empty()};
    result_.warnings = model.summary.warnings;
  }

  Comparison run() {
    std::vector<std::vector<Run>> fields = first_seed();
    std::vector<Run*> rest;
    for (std::vector<Run>& runs : fields) {
      while (runs.size() < problems_.size())
        runs.push_back({runs[0].activation, runs[0].rate, runs.size()});
      for (Run& one : std::span(runs).subspan(1)) rest.push_back(&one);
    }
    train_all(rest, 0);
    const auto total = [](const std::vector<Run>& runs) {
      const auto losses = losses_of(runs);
      return std::reduce(losses.begin(), losses.end());
    };
    std::stable_sort(fields.begin(), fields.end(),
                     [&](const auto& a, const auto& b) { return total(a) < total(b); });
    for (const std::vector<Run>& runs : fields) {
      Contender& contender = result_.results.emplace_back(summarise(runs));
      contender.ties_with_best = contender.loss && is_tie(losses_of(fields[0]), losses_of(runs));
    }
    if (!result_.results[0].loss)
      fail("every activation diverged. Try a lower {}.", option("learning_rate"));
    result_.recommendation = recommend(result_);
    return result_;
  }

 private:
  // For each activation, its run at the best of the rates.
  std::vector<std::vector<Run>> first_seed() {
    const double usual = *result_.options.learning_rate;
    const double least = given_.recipe == Recipe::plain ? usual : usual / 4;
    const auto rates =
        given_.learning_rate ? std::vector{usual} : std::vector{least, 4 * least, 16 * least};
    std::vector<std::vector<Run>> fields(activations_.size());
    std::vector<Run*> all;
    for (std::size_t a = 0; a < fields.size(); ++a) {
      for (const double rate : rates) fields[a].push_back({activations_[a], rate});
      for (Run& one : fields[a]) all.push_back(&one);
    }
    train_all(all, fields.size() * (problems_.size() - 1));
    for (std::vector<Run>& runs : fields) {
      runs = {*std::min_element(runs.begin(), runs.end(),
                                [](const Run& a, const Run& b) { return a.loss < b.loss; })};
    }
    return fields;
  }

  // These runs, and so many `later` ones, have equal shares of the time limit.
  void train_all(const std::vector<Run*>& runs, std::size_t later) {
    const std::size_t members = problems_[0].folds.size();
    const auto at_once =
        static_cast<double>(std::max(runner_.fits_at_once(members), runner_.workers().threads()));
    std::size_t begun = 0;
    const auto next = [&]() -> std::optional<Fit> {
      if (begun == runs.size()) return std::nullopt;
      const Run& run = *runs[begun];
      Settings settings = problems_[run.seed].model.settings;
      settings.activation = {run.activation};
      settings.learning_rate = run.rate;
      settings.record_gradients = true;
      const double share =
          0.9 * std::min(at_once / static_cast<double>(runs.size() - begun + later), 1.0);
      Fit fit = problems_[run.seed].fit(settings, given_, runner_.deadline(share));
      fit.id = begun++;
      return fit;
    };
    std::vector<std::pair<Fit, FitState>> done;
    runner_.run(
        {next, [&](const Fit& fit, FitState result) { done.emplace_back(fit, std::move(result)); }},
        members);
    runner_.workers().for_each(done.size(), [&](std::size_t d, std::size_t /*part*/) {
      Run& run = *runs[done[d].first.id];
      record(run, problems_[run.seed], done[d].first, done[d].second);
    });
  }

  TrainOptions given_;
  Runner runner_;
  std::vector<Activation> activations_;
  std::vector<Problem> problems_;  // one for each seed
  Comparison result_;
};

}  // namespace

Comparison compare(const Table& table, const TrainOptions& options, const CompareOptions& contest) {
  if (contest.seeds < 2 || contest.seeds > 100)
    misuse("{} must be from 2 to 100, not {}.", option("seeds"), contest.seeds);
  if (contest.sample < 0 || options.epochs == 0)
    misuse("compare needs a {} of 0 or more, and {} above 0.", option("sample"), option("epochs"));
  if (options.recipe == Recipe::best)
    misuse("compare takes {} plain, fast or standard: best is a search of its own.",
           option("recipe"));
  if (!options.checkpoint.empty() || !options.resume.empty())
    misuse("compare takes no checkpoint.");
  return Comparer(table, options, contest).run();
}

}  // namespace saltus
