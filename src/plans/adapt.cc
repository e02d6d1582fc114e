#include "plans/adapt.h"

#include "base/limits.h"
#include "base/text.h"
#include "plans/derive.h"

namespace saltus {
namespace {

constexpr double kShort = 1.0 / 6;  // shares of the recipe's epochs
constexpr double kMedium = 0.4;
constexpr double kClearGain = 0.97;  // in loss, for which the whole length is worth its time
constexpr double kGreatGain = 0.85;  // and twice that length

// A short run suits a noisy table, which also wants gentler steps and more dropout.
Settings shortened(Settings settings, double share, const TrainOptions& given) {
  settings.epochs = static_cast<int>(std::ceil(share * std::min(settings.epochs, 150) - 1e-9));
  if (!given.learning_rate) settings.learning_rate *= 0.55;
  if (!given.dropout) settings.dropout = 0.2;
  return settings;
}

// As a share of a constant's.
double held_out_loss(const Problem& problem, std::span<const Trained> networks) {
  return 1 - held_out_scores(problem, networks).skill.value_or(-INFINITY);
}

std::optional<Probe> probe(const Problem& problem, double share, const TrainOptions& given,
                           Runner& runner, double deadline) {
  const Settings settings = shortened(problem.model.settings, share, given);
  const double now = runner.seconds();
  Fit fit = problem.fit(settings, given, now + 0.7 * share * (deadline - now));
  fit.variant = share == kShort ? 1 : 2;
  Probe run{fit.shape, runner.run_quietly(fit)};
  if (run.result.members.empty()) return std::nullopt;
  run.loss = held_out_loss(problem, run.networks());
  return run;
}

// Gives the problem its derived inputs if they beat the `base` run, and returns the better run.
Probe choose_inputs(Problem& problem, const Table& table, const TrainOptions& given, Probe base,
                    Runner& runner, double deadline) {
  auto richer = with_derived_inputs(problem, table, given, base.networks(), runner.workers());
  auto rival = richer ? probe(*richer, kShort, given, runner, deadline) : std::nullopt;
  if (!rival || (problem.texts.empty() && rival->loss >= base.loss)) return base;
  problem = std::move(*richer);
  return std::move(*rival);
}

}  // namespace

std::vector<Probe> adapt(Problem& problem, const Table& table, const TrainOptions& given,
                         Runner& runner, double deadline) {
  Settings& settings = problem.model.settings;
  const bool is_asked = !problem.texts.empty();
  const bool can_judge =
      problem.model.summary.rows >= kLeastRowsToAdapt && !problem.folds[0].validation.empty();
  const bool adapts_length =
      can_judge && chooses_length(given, settings) && problem.others == nullptr;
  if (!is_asked && !adapts_length && !(can_judge && settings.derive)) return {};
  std::optional<Probe> brief = probe(problem, kShort, given, runner, deadline);
  if (!brief) return {};
  if (!brief->result.is_whole() && !is_asked) {
    if (settings.derive)
      problem.model.summary.warnings.emplace_back(
          "the time limit left no time to look for derived inputs, such as the words of a text.");
    return {};
  }
  if (settings.derive)
    brief = choose_inputs(problem, table, given, std::move(*brief), runner, deadline);
  const auto medium =
      adapts_length ? probe(problem, kMedium, given, runner, deadline) : std::nullopt;
  if (!medium || !medium->result.is_whole()) return {};
  // A series is judged on one period alone, so a gain there needs to be three times as large.
  const double gain = std::pow(medium->loss / brief->loss, settings.time.empty() ? 1 : 1.0 / 3);
  if (gain < kGreatGain) settings.epochs *= 2;
  if (!(gain <= kClearGain)) settings = shortened(settings, gain < 1 ? kMedium : kShort, given);
  return {*brief, *medium};
}

std::vector<Trained> blend(const Problem& problem, const std::vector<Trained>& networks,
                           std::span<const Probe> probes) {
  std::vector<Trained> best = networks;
  if (probes.empty() ||
      2 * networks.size() * parameter_count(probes[0].shape) > limits::kParameters)
    return best;
  double lowest = held_out_loss(problem, best);
  for (const Probe& partner : probes) {
    std::vector<Trained> both = networks;
    append(both, partner.networks());
    if (const double loss = held_out_loss(problem, both); loss < lowest)
      std::tie(lowest, best) = std::tie(loss, both);
  }
  return best;
}

}  // namespace saltus
