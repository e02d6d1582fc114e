#include <cmath>

#include "base/fail.h"
#include "engine.h"
#include "network/catalogue.h"
#include "saltus/lab.h"

namespace saltus {

ActivationReport describe(Activation activation, const std::vector<double>& points,
                          double leaky_slope) {
  const ActivationFacts& facts = facts_of(activation);
  ActivationReport report{activation,
                          facts.formula,
                          facts.derivative,
                          facts.range,
                          facts.flat,
                          facts.use,
                          !is_output_only(activation) && activation != Activation::identity,
                          facts.suits_output,
                          points};
  for (int step = -60; step <= 60 && points.empty(); ++step) report.points.push_back(step / 10.0);
  for (const double point : points) {
    if (!std::isfinite(point)) misuse("{} takes finite numbers, not {}.", option("at"), point);
  }
  report.is_grid = points.empty();
  report.values.resize(report.points.size());
  report.slopes.resize(report.points.size());
  Activation plotted = activation;
  if (activation == Activation::prelu)
    std::tie(plotted, leaky_slope) = std::pair(Activation::leaky_relu, kPreluSlope);
  if (activation == Activation::softmax && points.empty())
    plotted = Activation::sigmoid;  // softmax(x, 0)
  evaluate_activation<double>(plotted, leaky_slope, report.points, report.values, report.slopes);
  return report;
}

std::vector<ActivationReport> describe_activations(Names names, const std::vector<double>& points,
                                                   double leaky_slope) {
  const auto all = names_of(Activation{});
  if (names.empty()) names.assign(all.begin(), all.end());
  std::vector<ActivationReport> reports;
  for (const std::string& name : names)
    reports.push_back(describe(choice_named<Activation>(name), points, leaky_slope));
  return reports;
}

}  // namespace saltus
