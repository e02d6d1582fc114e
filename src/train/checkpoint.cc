#include "train/checkpoint.h"

#include <xxhash.h>

#include <algorithm>

#include "base/fail.h"
#include "base/files.h"
#include "base/limits.h"
#include "model/container.h"
#include "model/json.h"

namespace saltus {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Standing, epochs, loss, validation_loss, best_epoch, best_loss,
                                   lowest_loss, flat_epochs, rate_scale)
namespace {

constexpr std::string_view kFormat = "saltus checkpoint";

template <class State, class Visit>
void visit_tensors(State& state, const Visit& visit) {
  for (std::size_t m = 0; m < state.learners.size(); ++m) {
    const std::string prefix = fmt::format("network{}.", m);
    visit(prefix + "parameters", state.learners[m].parameters);
    visit(prefix + "first_moments", state.learners[m].first_moments);
    visit(prefix + "second_moments", state.learners[m].second_moments);
    if (state.standing.best_loss) visit(prefix + "best", state.best[m]);
  }
}

}  // namespace

std::string fingerprint_of(const Problem& problem) {
  TrainOptions settings = problem.model.options;
  if (settings.schedule == Schedule::constant || settings.schedule == Schedule::plateau)
    settings.epochs.reset();
  settings.patience.reset();
  settings.target_loss.reset();
  settings.time_limit.reset();
  settings.trials.reset();
  const std::string text = Json(settings).dump();
  XXH64_hash_t hash = XXH3_64bits(text.data(), text.size());
  const auto mix = [&](const auto& items) {
    hash = XXH3_64bits_withSeed(items.data(), std::span(items).size_bytes(), hash);
  };
  mix(problem.data.inputs);
  mix(problem.data.targets);
  mix(problem.data.weights);
  for (const Fold& fold : problem.folds) mix(fold.validation);
  return fmt::format("{:016x}", hash);
}

Checkpoints::Checkpoints(const Problem& problem) : settings_(problem.model.options) {
  if (!settings_.checkpoint.empty()) check_writable(settings_.checkpoint);
  if (!settings_.checkpoint.empty() || !settings_.resume.empty())
    fingerprint_ = fingerprint_of(problem);
}

void Checkpoints::resume(Ensemble& ensemble, std::vector<EpochReport>& history) const {
  if (settings_.resume.empty()) return;
  const std::string bytes = read_file(settings_.resume, limits::kModelBytes);
  const Container file(bytes, kFormat, printable(settings_.resume));
  try {
    const Json content = Json::parse(file.content());
    if (content.at("fingerprint") != fingerprint_) {
      fail(
          "{} comes from other rows or settings. Repeat the first command: only --patience, "
          "--target-loss, --time-limit and, with a constant or plateau schedule, --epochs may "
          "change.",
          printable(settings_.resume));
    }
    content.at("history").get_to(history);
    EnsembleState state = ensemble.state();
    content.at("standing").get_to(state.standing);
    if (state.standing.epochs != std::ssize(history)) file.reject("its history is not whole");
    for (std::size_t m = 0; m < state.learners.size(); ++m)
      content.at("steps").at(m).get_to(state.learners[m].steps);
    const std::size_t size = state.learners[0].parameters.size();
    visit_tensors(state, [&](const std::string& name, std::vector<float>& values) {
      values.clear();
      file.read(name, size, values);
    });
    ensemble.restore(state);
  } catch (const Json::exception&) {
    file.reject("its description cannot be read");
  }
}

void Checkpoints::note(const Ensemble& ensemble, const std::vector<EpochReport>& history) {
  if (settings_.checkpoint.empty()) return;
  unwritten_ = ensemble.state();
  if (clock_.seconds() >= due_) flush(history);
}

void Checkpoints::flush(const std::vector<EpochReport>& history) {
  if (!unwritten_) return;
  const double start = clock_.seconds();
  Json content = {{"fingerprint", fingerprint_}, {"standing", unwritten_->standing}};
  content["history"] = std::vector(history.begin(), history.begin() + unwritten_->standing.epochs);
  for (const auto& learner : unwritten_->learners) content["steps"].push_back(learner.steps);
  std::vector<Tensor> tensors;
  visit_tensors(*unwritten_, [&](const std::string& name, const std::vector<float>& values) {
    tensors.push_back({name, {values.size()}, values});
  });
  write_file(settings_.checkpoint, write_container(kFormat, content.dump(), tensors));
  unwritten_.reset();
  due_ =
      clock_.seconds() + std::max(1.0, 20 * (clock_.seconds() - start));  // at most 5% of the time
}

}  // namespace saltus
