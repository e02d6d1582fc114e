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
  Probe run{fit.shape, runner.probe(fit)};
  if (!run.result.is_whole()) return std::nullopt;
  run.loss = held_out_loss(problem, run.networks());
  return run;
}

}  // namespace

std::vector<Probe> adapt(Problem& problem, const Table& table, const TrainOptions& given,
                         Runner& runner, double deadline) {
  Settings& settings = problem.model.settings;
  const bool is_asked = !problem.texts.empty();
  const bool can_judge =
      problem.model.summary.rows >= kLeastRowsToAdapt && !problem.folds[0].validation.empty();
  const bool has_open_length = can_judge && chooses_length(given, settings);
  if (!is_asked && !has_open_length && !(can_judge && settings.derive)) return {};
  std::optional<Probe> brief = probe(problem, kShort, given, runner, deadline);
  if (!brief) return {};
  if (settings.derive) {
    auto richer = with_derived_inputs(problem, table, given, brief->networks(), runner.workers());
    auto rival = richer ? probe(*richer, kShort, given, runner, deadline) : std::nullopt;
    if (rival && (is_asked || rival->loss < brief->loss)) {
      problem = std::move(*richer);
      brief = std::move(rival);
    }
  }
  const auto medium =
      has_open_length ? probe(problem, kMedium, given, runner, deadline) : std::nullopt;
  if (!medium) return {};
  if (medium->loss < kGreatGain * brief->loss) settings.epochs *= 2;
  if (medium->loss > kClearGain * brief->loss)
    settings = shortened(settings, medium->loss < brief->loss ? kMedium : kShort, given);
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
