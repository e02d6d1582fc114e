#include "train/assess.h"

#include <algorithm>

#include "diagnose/findings.h"
#include "diagnose/layers.h"
#include "model/scorer.h"
#include "train/ensemble.h"

namespace saltus {
namespace {

// The mean target, or each class's share.
std::vector<float> constant_output(const Problem& problem, RowSpan training) {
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
  for (double& total : totals) total /= static_cast<double>(training.size());
  return {totals.begin(), totals.end()};
}

// Of every `gap`-th network from `first`.
std::vector<float> mean_outputs(const ModelData& model, const Dataset& data, RowSpan rows,
                                Workers& workers, std::size_t first = 0, std::size_t gap = 1) {
  std::vector<float> outputs(rows.size() * model.target.outputs());
  for (std::size_t n = first; n < model.networks.size(); n += gap) {
    const std::vector<float> own = outputs_on(model.networks[n], data, rows, workers);
    std::transform(own.begin(), own.end(), outputs.begin(), outputs.begin(), std::plus());
  }
  const std::size_t count = model.networks.size() / gap;
  for (float& output : outputs) output /= static_cast<float>(count);
  return outputs;
}

// Scores `outputs_of(fold, rows)` on the rows that judge the problem, a piece at a time.
template <class Outputs>
Scores score_folds(const Problem& problem, std::span<const Fold> folds, const Outputs& outputs_of) {
  const Target& target = problem.model.target;
  const std::size_t piece = 1 + (1 << 21) / target.outputs();
  Scorer scorer(target, problem.model.schema);
  for (std::size_t f = 0; f < folds.size(); ++f) {
    const RowSpan judged = folds[f].validation.empty() ? folds[f].training : folds[f].validation;
    for (std::size_t first = 0; first < judged.size(); first += piece) {
      const RowSpan rows = judged.subspan(first, std::min(piece, judged.size() - first));
      const std::vector<float> outputs = outputs_of(f, rows);
      if (!all_finite(outputs)) {
        throw Diverged(
            "training diverged: the outputs are not finite. Try a lower --learning-rate.");
      }
      scorer.add(decode(target, outputs, target.threshold),
                 take_rows(problem.data.truth, target.columns.size(), rows));
    }
  }
  return scorer.finish();
}

std::span<const Fold> distinct_folds(const Problem& problem) {
  return std::span(problem.folds)
      .first(problem.model.options.validation ? 1 : problem.folds.size());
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

// Across folds, a row's output comes from the networks that did not train on it; otherwise from
// all, just as the model predicts.
Scores held_out_scores(const ModelData& model, const Problem& problem, Workers& workers) {
  const std::span<const Fold> folds = distinct_folds(problem);
  return score_folds(problem, folds, [&](std::size_t fold, RowSpan rows) {
    return mean_outputs(model, problem.data, rows, workers, fold, folds.size());
  });
}

void assess(Problem& problem, Workers& workers) {
  ModelData& model = problem.model;
  Summary& summary = model.summary;
  const Fold& fold = problem.folds[0];
  summary.validated = !fold.validation.empty();
  const Scores& scores = summary.scores = held_out_scores(model, problem, workers);
  const std::vector<float> constant = constant_output(problem, fold.training);
  summary.baseline =
      score_folds(problem, distinct_folds(problem), [&](std::size_t /*fold*/, RowSpan rows) {
        return take_rows(constant, constant.size(), RowList(rows.size(), 0));
      });
  // A hundredth of the rows that training passed over keeps this cheap beside it.
  const RowList rows =
      some_of(fold.training,
              std::clamp<std::size_t>(fold.training.size() * summary.epochs / 100, 100, 1000));
  const auto predict = [&](std::size_t /*fold*/, RowSpan some) {
    return mean_outputs(model, problem.data, some, workers);
  };
  model.record.training_skill = score_folds(problem, std::array{Fold{rows, {}}}, predict).skill;
  if (summary.validated) model.record.validation_skill = scores.skill;
  const auto layers =
      measure_layers(model.networks[0], objective_for(model.options), problem.data.examples(),
                     RowSpan(rows).first(std::min<std::size_t>(rows.size(), 256)), workers);
  summary.findings = diagnose(model, layers, scores, problem.data, rows, workers);
}

}  // namespace saltus
