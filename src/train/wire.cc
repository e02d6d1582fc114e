#include "train/wire.h"

#include <utility>

#include "model/container.h"
#include "model/json.h"

namespace saltus {
namespace {

constexpr std::string_view kRowsFormat = "saltus rows";
constexpr std::string_view kFittedFormat = "saltus fit";

// A row's part in a fold.
constexpr float kTrains = 1;
constexpr float kValidates = 2;

Tensor flat(std::string name, std::span<const float> values) {
  return {std::move(name), {values.size()}, values};
}

Problem problem_from(std::string_view bytes) {
  const Container file(bytes, kRowsFormat, "the rows sent to a worker");
  const Json content = Json::parse(file.content());
  Problem problem;
  Target& target = problem.model.target;
  content.at("task").get_to(target.task);
  target.columns.resize(content.at("targets"));
  target.columns[0].labels.resize(content.at("labels"));
  problem.data = {.rows = content.at("rows"),
                  .inputs = file.read("inputs"),
                  .targets = file.read("targets"),
                  .weights = file.read("weights")};
  const std::vector<float> parts = file.read("folds");
  problem.folds.resize(parts.size() / problem.data.rows);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Fold& fold = problem.folds[i / problem.data.rows];
    fold.member = i / problem.data.rows;
    if (parts[i] != 0)
      (parts[i] == kTrains ? fold.training : fold.validation).push_back(i % problem.data.rows);
  }
  return problem;
}

}  // namespace

std::string to_bytes(const Problem& problem) {
  const Dataset& data = problem.data;
  const Target& target = problem.model.target;
  std::vector<float> parts(problem.folds.size() * data.rows);
  for (std::size_t f = 0; f < problem.folds.size(); ++f) {
    for (const std::size_t row : problem.folds[f].training) parts[f * data.rows + row] = kTrains;
    for (const std::size_t row : problem.folds[f].validation)
      parts[f * data.rows + row] = kValidates;
  }
  const Json content = {{"task", target.task},
                        {"targets", target.columns.size()},
                        {"labels", target.columns[0].labels.size()},
                        {"rows", data.rows}};
  return write_container(kRowsFormat, content.dump(),
                         {flat("inputs", data.inputs), flat("targets", data.targets),
                          flat("weights", data.weights), flat("folds", parts)});
}

std::string to_bytes(const Fit& fit) {
  return Json{{"trial", fit.trial},
              {"fold", fit.fold},
              {"shape", fit.shape},
              {"settings", fit.settings},
              {"device", fit.settings.device},
              {"records_gradients", fit.settings.record_gradients},
              {"deadline", fit.deadline}}
      .dump();
}

std::string to_bytes(const Fitted& fitted) {
  const Json content = {{"trial", fitted.trial},
                        {"fold", fitted.fold},
                        {"was_stopped", fitted.was_stopped},
                        {"history", fitted.history}};
  return write_container(kFittedFormat, content.dump(),
                         {flat("parameters", fitted.parameters), flat("outputs", fitted.outputs)});
}

Fitted fitted_from(std::string_view bytes, const std::string& name) {
  const Container file(bytes, kFittedFormat, name);
  try {
    const Json content = Json::parse(file.content());
    return {content.at("trial"),   content.at("fold"),      content.at("was_stopped"),
            content.at("history"), file.read("parameters"), file.read("outputs")};
  } catch (const Json::exception&) {
    file.reject("its description cannot be read");
  }
}

std::string run_fit(std::string_view problem_bytes, std::string_view fit_bytes) {
  const Json content = Json::parse(fit_bytes);
  std::optional fit =
      Fit{content.at("trial"), content.at("fold"), content.at("shape"), content.at("settings")};
  content.at("deadline").get_to(fit->deadline);
  content.at("device").get_to(fit->settings.device);
  content.at("records_gradients").get_to(fit->settings.record_gradients);
  Problem problem = problem_from(problem_bytes);
  problem.model.options = fit->settings;
  std::string result;
  Workers alone(1);
  run_fits(problem,
           {[&] { return std::exchange(fit, std::nullopt); },
            [&](const Fitted& fitted) { result = to_bytes(fitted); }},
           alone, [] { return false; });
  return result;
}

}  // namespace saltus
