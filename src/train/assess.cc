#include "train/assess.h"

#include <algorithm>

#include "diagnose/findings.h"
#include "diagnose/layers.h"
#include "model/scorer.h"
#include "train/ensemble.h"

namespace saltus {
namespace {

// The mean target, or each class's share, repeated for `count` rows.
std::vector<float> constant_outputs(const Problem& problem, RowSpan training, std::size_t count) {
  const Target& target = problem.model.target;
  const std::size_t width = target.outputs();
  std::vector<double> totals(width);
  for (const std::size_t row : training) {
    if (target.task == Task::multiclass) {
      ++totals[static_cast<std::size_t>(problem.data.truth[row])];
    } else {
      for (std::size_t t = 0; t < width; ++t) totals[t] += problem.data.targets[row * width + t];
    }
  }
  std::vector<float> outputs(count * width);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    outputs[i] = static_cast<float>(totals[i % width] / static_cast<double>(training.size()));
  }
  return outputs;
}

std::vector<float> mean_outputs(const ModelData& model, const Dataset& data, RowSpan rows,
                                Workers& workers) {
  std::vector<float> outputs(rows.size() * model.target.outputs());
  for (const Network& network : model.networks) {
    const std::vector<float> own = outputs_on(network, data, rows, workers);
    std::transform(own.begin(), own.end(), outputs.begin(), outputs.begin(), std::plus());
  }
  for (float& output : outputs) output /= static_cast<float>(model.networks.size());
  return outputs;
}

// Across folds, each member's own, in turn.
RowList judged_rows(const Problem& problem) {
  const Fold& first = problem.folds[0];
  if (problem.model.options.validation)
    return first.validation.empty() ? first.training : first.validation;
  RowList rows;
  for (const Fold& fold : problem.folds)
    rows.insert(rows.end(), fold.validation.begin(), fold.validation.end());
  return rows;
}

Scores score_of(const Problem& problem, const std::vector<float>& outputs, RowSpan rows) {
  const Target& target = problem.model.target;
  if (!std::all_of(outputs.begin(), outputs.end(),
                   [](float value) { return std::isfinite(value); })) {
    throw Diverged("training diverged: the outputs are not finite. Try a lower --learning-rate.");
  }
  return score(target, problem.model.schema, decode(target, outputs, target.threshold),
               take_rows(problem.data.truth, target.columns.size(), rows));
}

}  // namespace

std::vector<float> outputs_on(const Network& network, const Dataset& data, RowSpan rows,
                              Workers& workers) {
  constexpr std::size_t kBlockRows = 576;
  const Shape& shape = network.shape;
  const auto predictor = make_predictor<float>(shape, network.parameters);
  std::vector<float> outputs(rows.size() * shape.outputs());
  std::vector<std::unique_ptr<Predictor<float>::Scratch>> scratch(workers.threads());
  workers.for_each((rows.size() + kBlockRows - 1) / kBlockRows, [&](std::size_t block,
                                                                    std::size_t part) {
    const std::size_t first = block * kBlockRows;
    const RowSpan some = rows.subspan(first, std::min(kBlockRows, rows.size() - first));
    if (!scratch[part]) scratch[part] = predictor->scratch(some.size());
    predictor->forward({take_rows(data.inputs, shape.inputs, some).data()}, 0, some.size(),
                       shape.layers.size() - 1, &outputs[first * shape.outputs()], *scratch[part]);
  });
  return outputs;
}

// Across folds, a row's output comes from the one network that did not train on it; otherwise it is
// the networks' mean, just as the model predicts.
Scores held_out_scores(const ModelData& model, const Problem& problem, Workers& workers) {
  const RowList rows = judged_rows(problem);
  if (model.options.validation)
    return score_of(problem, mean_outputs(model, problem.data, rows, workers), rows);
  std::vector<float> outputs;
  for (std::size_t n = 0; n < model.networks.size(); ++n) {
    const std::vector<float> own =
        outputs_on(model.networks[n], problem.data, problem.folds[n].validation, workers);
    outputs.insert(outputs.end(), own.begin(), own.end());
  }
  return score_of(problem, outputs, rows);
}

void assess(Problem& problem, const Scores& scores, Workers& workers) {
  ModelData& model = problem.model;
  Summary& summary = model.summary;
  const Fold& fold = problem.folds[0];
  summary.validated = !fold.validation.empty();
  summary.scores = scores;
  const RowList judged = judged_rows(problem);
  summary.baseline =
      score_of(problem, constant_outputs(problem, fold.training, judged.size()), judged);
  // A hundredth of the rows that training passed over keeps this cheap beside it.
  const RowList rows =
      some_of(fold.training,
              std::clamp<std::size_t>(fold.training.size() * summary.epochs / 100, 100, 1000));
  model.record.training_skill =
      score_of(problem, mean_outputs(model, problem.data, rows, workers), rows).skill;
  if (summary.validated) model.record.validation_skill = scores.skill;
  const auto layers =
      measure_layers(model.networks[0], objective_for(model.options), problem.data.examples(),
                     RowSpan(rows).first(std::min<std::size_t>(rows.size(), 256)));
  summary.findings = diagnose(model, layers, scores, problem.data, rows);
}

}  // namespace saltus
