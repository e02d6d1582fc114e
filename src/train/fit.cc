#include "train/fit.h"

#include "base/fail.h"
#include "model/container.h"
#include "model/json.h"

namespace saltus {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Progress, epochs, loss, validation_loss, kept_epoch,
                                   lowest_epoch, lowest_loss, plateau_loss, flat_epochs, rate_scale,
                                   has_diverged, logit_factor)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FitState, id, progress, history, ending)

namespace {

constexpr std::string_view kFormat = "saltus fit";

template <class Member, class Visit>
void visit_tensors(Member& member, const Visit& visit) {
  const std::string prefix = fmt::format("member{}.", member.fold);
  visit(prefix + "parameters", member.learner.parameters);
  visit(prefix + "first_moments", member.learner.first_moments);
  visit(prefix + "second_moments", member.learner.second_moments);
  visit(prefix + "kept", member.kept);
  visit(prefix + "outputs", member.outputs);
}

}  // namespace

std::string to_bytes(const FitState& state) {
  Json content = state;
  std::vector<Tensor> tensors;
  for (const MemberState& member : state.members) {
    content["members"].push_back({member.fold, member.learner.steps});
    visit_tensors(member, [&](const std::string& name, const std::vector<float>& values) {
      tensors.push_back({name, {values.size()}, values});
    });
  }
  return write_container(kFormat, content.dump(), tensors);
}

FitState state_from(std::string_view bytes, const std::string& name) {
  const Container file(bytes, kFormat, name);
  try {
    Json content = Json::parse(file.content());
    FitState state = content;
    for (const Json& entry : content["members"]) {
      MemberState& member =
          state.members.emplace_back(MemberState{entry.at(0), {.steps = entry.at(1)}});
      visit_tensors(member, [&](const std::string& tensor, std::vector<float>& values) {
        values = file.read(tensor);
      });
    }
    return state;
  } catch (const Json::exception&) {
    file.reject("its description cannot be read");
  }
}

void check_state(const Fit& fit, const FitState& state) {
  const std::size_t size = parameter_count(fit.shape);
  const auto fits = [&](const MemberState& member) {
    const std::size_t place = member.fold - fit.folds[0].member;
    if (place >= fit.folds.size()) return false;
    const std::size_t outputs = fit.shape.outputs();
    if (state.ending)
      return member.kept.size() == size &&
             member.outputs.size() == fit.folds[place].scored_rows(outputs).size() * outputs;
    const auto& [parameters, first, second, steps] = member.learner;
    return parameters.size() == size && first.size() == size && second.size() == size &&
           member.kept.size() == (state.progress.lowest_loss ? size : 0);
  };
  if (!std::ranges::all_of(state.members, fits) ||
      (!state.ending && state.members.size() != fit.folds.size()))
    fail(
        "a network came back in another shape. Use one version of Saltus for the workers and the "
        "checkpoint.");
}

void check_finite(const Fit& fit, const FitState& result) {
  if (!result.progress.has_diverged) return;
  const Settings& s = fit.settings;
  const bool is_unscaled =
      s.scaling == Scaling::none ||
      (s.task == Task::regression && s.output_activation != Activation::identity);
  fail(
      "training diverged in epoch {}: the loss is no longer finite. The likely cause is too high a "
      "learning rate ({}){}. Try {} {:g} or {}.",
      result.progress.epochs, s.learning_rate,
      is_unscaled ? " for numbers that are not scaled" : "", option("learning_rate"),
      s.learning_rate / 10, option("clip", "1"));
}

}  // namespace saltus
