#include "train/checkpoint.h"

#include <xxhash.h>

#include <algorithm>

#include "base/fail.h"
#include "base/files.h"
#include "base/json.h"
#include "base/limits.h"
#include "model/container.h"

namespace saltus {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Standing, epochs, loss, validation_loss, best_epoch, best_loss,
                                   lowest_loss, flat_epochs, rate_scale)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EpochReport, epoch, epochs, loss, validation_loss, learning_rate,
                                   seconds)

namespace {

constexpr std::string_view kFormat = "saltus checkpoint";

// Covers the rows, and every setting but those that only say when to stop.
std::string fingerprint_of(const Problem& problem) {
  TrainOptions settings = problem.model.options;
  if (settings.schedule != Schedule::cosine) settings.epochs.reset();
  settings.patience.reset();
  settings.target_loss.reset();
  settings.time_limit.reset();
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

template <class State, class Visit>
void visit_tensors(State& state, std::size_t member, const Visit& visit) {
  const std::string prefix = fmt::format("network{}.", member);
  visit(prefix + "parameters", state.learner.parameters);
  visit(prefix + "first_moments", state.learner.first_moments);
  visit(prefix + "second_moments", state.learner.second_moments);
  if (state.standing.best_loss) visit(prefix + "best", state.best);
}

}  // namespace

Checkpoints::Checkpoints(const Problem& problem) : settings_(problem.model.options) {
  if (!settings_.checkpoint.empty()) check_writable(settings_.checkpoint);
  if (!settings_.checkpoint.empty() || !settings_.resume.empty())
    fingerprint_ = fingerprint_of(problem);
}

void Checkpoints::resume(std::vector<Member>& members, std::vector<EpochReport>& history) const {
  if (settings_.resume.empty()) return;
  const std::string bytes = read_file(settings_.resume, limits::kModelBytes);
  const Container file(bytes, kFormat, printable(settings_.resume));
  try {
    const Json content = Json::parse(file.content());
    if (content.at("fingerprint") != fingerprint_) {
      fail(
          "{} comes from other rows or settings. Repeat the first command: only --patience, "
          "--target-loss, "
          "--time-limit and, without a cosine schedule, --epochs may change.",
          printable(settings_.resume));
    }
    content.at("history").get_to(history);
    for (std::size_t m = 0; m < members.size(); ++m) {
      MemberState state{content.at("standings").at(m).get<Standing>(), {}, {}};
      content.at("steps").at(m).get_to(state.learner.steps);
      const std::size_t size = members[m].network().parameters.size();
      visit_tensors(state, m,
                    [&](const std::string& name, auto& values) { file.read(name, size, values); });
      members[m].restore(state);
    }
  } catch (const Json::exception&) {
    file.reject("its description cannot be read");
  }
}

void Checkpoints::note(const std::vector<Member>& members,
                       const std::vector<EpochReport>& history) {
  if (settings_.checkpoint.empty()) return;
  unwritten_.clear();
  for (const Member& member : members) unwritten_.push_back(member.state());
  noted_epochs_ = history.size();
  if (clock_.seconds() >= due_) flush(history);
}

void Checkpoints::flush(const std::vector<EpochReport>& history) {
  if (unwritten_.empty()) return;
  const double start = clock_.seconds();
  Json content = {{"fingerprint", fingerprint_}};
  content["history"] =
      std::vector(history.begin(), history.begin() + static_cast<long>(noted_epochs_));
  std::vector<Tensor> tensors;
  for (std::size_t m = 0; m < unwritten_.size(); ++m) {
    content["standings"].push_back(unwritten_[m].standing);
    content["steps"].push_back(unwritten_[m].learner.steps);
    visit_tensors(unwritten_[m], m, [&](const std::string& name, const auto& values) {
      tensors.push_back({name, {values.size()}, values});
    });
  }
  write_file(settings_.checkpoint, write_container(kFormat, content.dump(), tensors));
  unwritten_.clear();
  due_ =
      clock_.seconds() + std::max(1.0, 20 * (clock_.seconds() - start));  // at most 5% of the time
}

}  // namespace saltus
