#include "train/assess.h"

#include <algorithm>

#include "base/fail.h"
#include "model/scorer.h"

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

void warn_of_one_class(const Target& target, Summary& summary) {
  const auto& classes = summary.scores.classes;
  const auto sole = std::find_if(classes.begin(), classes.end(), [&](const ClassScores& c) {
    return c.predicted == summary.scores.rows;
  });
  if (target.task == Task::multilabel || sole == classes.end() || sole->rows == summary.scores.rows)
    return;
  summary.warnings.push_back(fmt::format(
      "the model only ever predicts one class, {}. Try --class-weight balanced{}.",
      quote(sole->label), target.task == Task::binary ? " or another --threshold" : ""));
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

void assess(Problem& problem, Workers& workers) {
  ModelData& model = problem.model;
  const Target& target = model.target;
  const Fold& fold = problem.folds[0];
  model.summary.validated = !fold.validation.empty();
  const RowList& rows = model.summary.validated ? fold.validation : fold.training;
  const Truth truth = take_rows(problem.data.truth, target.columns.size(), rows);
  const auto score_of = [&](const std::vector<float>& outputs) {
    if (!std::all_of(outputs.begin(), outputs.end(),
                     [](float value) { return std::isfinite(value); })) {
      fail(
          "training diverged in epoch {}: the outputs are not finite. Try a lower --learning-rate.",
          model.summary.epochs);
    }
    return score(target, model.schema, decode(target, outputs, target.threshold), truth);
  };
  model.summary.scores = score_of(outputs_on(model.networks[0], problem.data, rows, workers));
  model.summary.baseline = score_of(constant_outputs(problem, fold.training, rows.size()));
  warn_of_one_class(target, model.summary);
}

}  // namespace saltus
