#include "diagnose/findings.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "diagnose/leaks.h"

namespace saltus {
namespace {

constexpr double kMostDead = 0.6;
constexpr double kMostSaturated = 0.5;
constexpr double kGradientRatio = 1000;
constexpr double kLargestGradient = 100;
constexpr double kLeastSkill = 0.01;
constexpr double kSkillGap = 0.3;

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

void add_unit_findings(const std::vector<LayerReport>& layers, std::vector<Finding>& findings) {
  const auto worst = [&](std::optional<double> LayerReport::*share) {
    return std::max_element(layers.begin(), layers.end(),
                            [&](auto& a, auto& b) { return a.*share < b.*share; });
  };
  if (const auto layer = worst(&LayerReport::dead); layer->dead >= kMostDead) {
    findings.push_back(
        {"dead_units",
         fmt::format("{} of the {} units in layer {} are dead: they are flat on every row, so they "
                     "no longer learn.",
                     percent(*layer->dead), name_of(layer->activation), layer - layers.begin() + 1),
         fmt::format("Lower {}, or use {}.", option("learning_rate"),
                     option("activation", "leaky_relu")),
         true});
  }
  if (const auto layer = worst(&LayerReport::saturated); layer->saturated >= kMostSaturated) {
    findings.push_back({"saturated_units",
                        fmt::format("{} of the {} units in layer {} are saturated: they sit on a "
                                    "flat end for nearly every row.",
                                    percent(*layer->saturated), name_of(layer->activation),
                                    layer - layers.begin() + 1),
                        fmt::format("Use {}, lower {}, or use {}.", option("scaling", "standard"),
                                    option("learning_rate"), option("activation", "relu")),
                        true});
  }
}

std::vector<Finding> findings_in_layers(const std::vector<LayerReport>& layers) {
  std::vector<Finding> findings;
  add_unit_findings(layers, findings);
  const double first = *layers.front().gradient;
  const double last = *layers.back().gradient;
  if (first * kGradientRatio < last) {
    findings.push_back(
        {"vanishing_gradient",
         fmt::format("The gradient fades from {:.2g} in the output layer to {:.2g} "
                     "in the first, which so hardly learns.",
                     last, first),
         fmt::format("Use fewer {}, or {}.", option("layers"), option("activation", "relu")),
         true});
  }
  const auto is_huge = [](const LayerReport& layer) {
    return !(layer.gradient < kLargestGradient);
  };
  if (const auto layer = std::find_if(layers.begin(), layers.end(), is_huge);
      layer != layers.end()) {
    findings.push_back(
        {"exploding_gradient",
         fmt::format("The gradient in layer {} is {:.2g}, so steps overshoot.",
                     layer - layers.begin() + 1, *layer->gradient),
         fmt::format("Use {} and {}, lower {}, or pass {}.", option("scaling", "standard"),
                     option("init", "suited"), option("learning_rate"), option("clip", "1")),
         true});
  }
  return findings;
}

std::vector<Finding> findings_of_leaks(const Names& leaks) {
  if (leaks.empty()) return {};
  return {{"possible_leak",
           fmt::format("One column alone all but gives the target away: {}.", quote_some(leaks, 4)),
           fmt::format("If it will not be known when you predict, pass {}.",
                       option("ignore", shell_word(leaks[0]))),
           true}};
}

}  // namespace

std::vector<Finding> findings_in_scores(const ModelData& model, const Scores* scores) {
  std::vector<Finding> findings;
  const TrainingRecord& record = model.record;
  const std::optional<double> here = scores != nullptr ? scores->skill : record.validation_skill;
  const double elsewhere = std::min(here.value_or(1), record.validation_skill.value_or(1));
  const double fitted = record.training_skill.value_or(-INFINITY);
  if (fitted - elsewhere > kSkillGap && 1 - elsewhere > 2 * (1 - fitted)) {
    findings.push_back(
        {"overfitting",
         fmt::format("The model's skill is {:.2f} on its training rows, but {:.2f} on others: it "
                     "has learned their noise.",
                     fitted, elsewhere),
         fmt::format("Add rows, use smaller {} or more {}, or hold rows out with {}.",
                     option("layers"), option("dropout"), option("validation")),
         elsewhere < fitted / 4});
  }
  if (here && *here < kLeastSkill) {
    findings.push_back(
        {"no_better_than_constant", "The model does no better than always giving the same answer.",
         fmt::format("Check that the columns are read as you mean, or try another {} or more {}.",
                     option("learning_rate"), option("epochs")),
         true});
  }
  if (scores == nullptr || model.target.task == Task::multilabel) return findings;
  const bool is_balanced = model.settings.class_weight == Names("balanced");
  for (const ClassScores& one : scores->classes) {
    if (one.predicted < scores->rows || one.rows == scores->rows) continue;
    findings.push_back(
        {"one_class_only",
         fmt::format("The model only ever predicts one class, {}.", quote(one.label)),
         is_balanced
             ? "Check that the columns tell the classes apart."
             : "Try " + option("class_weight", "balanced") +
                   (model.target.task == Task::binary ? ", or another " + option("threshold")
                                                      : "") +
                   '.',
         true});
  }
  return findings;
}

std::vector<Finding> diagnose(const ModelData& model, const std::vector<LayerReport>& layers,
                              const Scores& scores, const Dataset& data, RowSpan rows,
                              Workers& workers) {
  std::vector<Finding> findings = findings_in_layers(layers);
  for (const auto& more : {findings_in_scores(model, &scores),
                           findings_of_leaks(leaking_columns(model, data, rows, workers))}) {
    findings.insert(findings.end(), more.begin(), more.end());
  }
  std::stable_partition(findings.begin(), findings.end(),
                        [](const Finding& finding) { return finding.serious; });
  return findings;
}

}  // namespace saltus
