#include "live_run.h"

#include "diagnose/findings.h"
#include "diagnose/layers.h"
#include "model/scorer.h"
#include "plans/assess.h"
#include "report/documents.h"

namespace saltus::playground {
namespace {

constexpr std::size_t kMeasuredRows = 256;
constexpr std::size_t kScoredRows = 1000;
constexpr std::size_t kCurvePoints = 240;

TrainOptions without_end(TrainOptions options) {
  options.epochs = 1'000'000;
  options.patience = 0;
  return options;
}

Problem loaded(const Table& table, const TrainOptions& options, Workers& workers) {
  Problem problem(table, options, workers);
  problem.load(table, options, workers);
  return problem;
}

std::string in_words(const Message& message) {
  return message.spelled([](std::string_view name) {
    std::string words(name);
    std::ranges::replace(words, '_', ' ');
    return words;
  });
}

}  // namespace

LiveRun::LiveRun(const Table& table, TrainOptions options)
    : options_(without_end(std::move(options))),
      problem_(loaded(table, options_, runner_.workers())),
      fit_(problem_.fit(problem_.model.settings, options_, INFINITY)) {}

Model LiveRun::current() const {
  check_finite(fit_, {.progress = trainer_.progress()});
  ModelData model = problem_.model;
  model.given.epochs = epochs();
  model.networks = {{fit_.shape, trainer_.parameters(0)}};
  return Model(std::move(model));
}

Model LiveRun::finished() {
  const FitState result = trainer_.result(runner_.workers());
  check_finite(fit_, result);
  Problem problem = problem_;
  problem.model.given.epochs = problem.model.settings.epochs = epochs();
  const std::vector<Trained> networks = members_of(fit_.shape, result);
  return finish_model(problem, networks, networks, result, runner_);
}

Json LiveRun::progress(const Model& current) {
  const ModelData& model = current.data();
  const Dataset& data = problem_.data;
  const Fold& fold = problem_.folds[0];
  Workers& workers = runner_.workers();
  const RowList scored = thinned(fold.scored_rows(fit_.shape.outputs()), kScoredRows);
  Scorer scorer(model);
  scorer.add(decode(model.target,
                    outputs_on(Device::cpu, fit_.shape, model.networks[0].parameters,
                               data.examples(), scored, workers),
                    {}),
             data.targets_of(scored));
  const Scores scores = scorer.finish();
  const RowList rows = some_of(fold.training, kMeasuredRows);
  const auto layers = measure_layers(model.networks[0], objective_for(model.settings),
                                     data.examples(), rows, workers);

  Json result{{"epochs", epochs()},
              {"kept_epoch", trainer_.progress().kept_epoch},
              {"validated", !fold.validation.empty()},
              {"scores", document(scores)},
              {"history", Json::array()},
              {"findings", Json::array()}};
  const std::vector<EpochReport>& history = trainer_.history();
  const std::size_t points = std::min(history.size(), kCurvePoints);
  for (std::size_t p = 0; p < points; ++p)
    result["history"].push_back(history[points == 1 ? 0 : p * (history.size() - 1) / (points - 1)]);
  for (const LayerReport& layer : layers)
    result["layers"].push_back({{"units", layer.units},
                                {"activation", layer.activation},
                                {"dead", layer.dead},
                                {"saturated", layer.saturated},
                                {"gradient", layer.gradient}});
  for (const Finding& finding : diagnose(model, layers, scores, data, rows, workers))
    result["findings"].push_back({{"kind", finding.kind},
                                  {"message", finding.message},
                                  {"remedy", in_words(finding.remedy)}});
  return result;
}

}  // namespace saltus::playground
