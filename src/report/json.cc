#include "report/documents.h"
#include "report/worked_steps.h"

namespace saltus {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ColumnReport, name, kind, missing, detail)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, kind, message, remedy, serious)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Distribution, mean, deviation, low, high, histogram)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LayerReport, inputs, units, activation, sums, outputs, dead,
                                   saturated, gradient)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ColumnEffect, name, effect)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PartialDependence, column, kind, values, categories, outputs,
                                   means)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Costs, now, least, threshold)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LayerWeights, weights, biases)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BackwardPass::Layer, activation, inputs, sums, outputs,
                                   derivatives, errors, weights, gradients, changes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkedStep, title, rule, layer, lines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Explanation::Cell, column, value, effect)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Explanation::Step, activation, sums, outputs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Contender, activation, learning_rate, loss, spread, score,
                                   epochs, seconds, dead, saturated, gradient, ties_with_best,
                                   layers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ActivationReport, activation, formula, derivative, range, flat,
                                   use, suits_hidden, suits_output, points, values, slopes)

namespace {

// Escaping all but ASCII keeps control characters from a terminal.
std::string text_of(const Json& json) {
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

Json main_scores(const Scores& scores) {
  Json json = {{"rows", scores.rows}};
  const bool has_classes = scores.accuracy.has_value();
  visit_scores(scores, [&](const std::string& name, std::optional<double> value) {
    if (value || name == (has_classes ? "auc" : "r2")) json[name] = value;
  });
  return json;
}

}  // namespace

Json document(const Model& trained) {
  const Summary& summary = trained.summary();
  Json json = {{"task", trained.task()},
               {"rows", summary.rows},
               {"rows_without_target", summary.rows_without_target},
               {"copies", summary.copies},
               {"derived", summary.derived},
               {"features", trained.features()},
               {"ignored", summary.ignored},
               {"epochs", summary.epochs},
               {"best_epoch", summary.best_epoch},
               {"ending", summary.ending},
               {"validation", nullptr},
               {"baseline", main_scores(summary.baseline)},
               {"options", trained.options()},
               {"findings", summary.findings},
               {"warnings", summary.warnings},
               {"seconds", summary.seconds}};
  json[summary.validated ? "validation" : "training"] = main_scores(summary.scores);
  if (trained.search()) json["search"] = trained.search();
  if (!trained.labels().empty()) json["labels"] = trained.labels();
  return json;
}

Json document(const Scores& scores) {
  Json json = main_scores(scores);
  json["skill"] = scores.skill;
  json["warnings"] = scores.warnings;
  for (const ClassScores& c : scores.classes) {
    json["classes"].push_back({{"label", c.label},
                               {"rows", c.rows},
                               {"precision", c.precision()},
                               {"recall", c.recall()}});
  }
  if (!scores.confusion.empty()) json["confusion"] = scores.confusion;
  if (scores.best_threshold)
    json.update({{"best_threshold", scores.best_threshold}, {"best_f1", scores.best_f1}});
  if (scores.mean_actual)
    json.update({{"mean_actual", scores.mean_actual}, {"mean_predicted", scores.mean_predicted}});
  if (scores.costs) json["costs"] = scores.costs;
  for (const Scores& group : scores.groups) {
    json["groups"].push_back(document(group));
    json["groups"].back()["group"] = group.group;
  }
  return json;
}

Json document(const Inspection& inspection) {
  const Model& model = inspection.model;
  Json json = {{"task", model.task()},
               {"features", model.features()},
               {"options", model.options()},
               {"networks", inspection.networks},
               {"parameters", inspection.parameters},
               {"inputs", inspection.inputs},
               {"layers", inspection.layers},
               {"findings", inspection.findings},
               {"importance", inspection.importance},
               {"text", inspection.text},
               {"effects", inspection.effects},
               {"warnings", inspection.warnings}};
  if (model.search()) json["search"] = model.search();
  if (inspection.scores) json["scores"] = document(*inspection.scores);
  return json;
}

Json document(const BackwardPass& pass) {
  return {{"targets", pass.targets},
          {"loss", pass.loss},
          {"learning_rate", pass.learning_rate},
          {"layers", pass.layers},
          {"steps", worked_steps(pass)}};
}

Json document(const Comparison& comparison) {
  return {{"task", comparison.options.task}, {"options", comparison.options},
          {"rows", comparison.rows},         {"table_rows", comparison.table_rows},
          {"seeds", comparison.seeds},       {"validated", comparison.validated},
          {"results", comparison.results},   {"recommendation", comparison.recommendation},
          {"command", comparison.command},   {"warnings", comparison.warnings}};
}

Json document(const std::vector<ActivationReport>& activations) {
  return {{"activations", activations}};
}

std::string json_of(const Model& trained) { return text_of(document(trained)); }
std::string json_of(const Scores& scores) { return text_of(document(scores)); }
std::string json_of(const Inspection& inspection) { return text_of(document(inspection)); }
std::string json_of(const Comparison& comparison) { return text_of(document(comparison)); }
std::string json_of(const std::vector<ActivationReport>& activations) {
  return text_of(document(activations));
}

std::string json_of(const CrossValidation& result) {
  Json json = main_scores(result.mean);
  json["task"] = result.task;
  json["warnings"] = result.warnings;
  for (const Scores& fold : result.folds) json["folds"].push_back(main_scores(fold));
  return text_of(json);
}

std::string json_of(const Table& table, const Description& description) {
  return text_of(
      {{"rows", table.rows},
       {"separator", std::string(table.origin.separator != 0 ? 1 : 0, table.origin.separator)},
       {"header", table.origin.has_header},
       {"skipped_lines", table.origin.skipped_lines},
       {"columns", description.columns},
       {"warnings", description.warnings}});
}

std::string json_of(const Explanation& explanation) {
  const Explanation& e = explanation;
  return text_of({{"row", e.row + 1},
                  {"columns", e.cells},
                  {"inputs", e.inputs},
                  {"scaled", e.scaled},
                  {"layers", e.layers},
                  {"output_name", e.output_name},
                  {"output", e.output},
                  {"typical", e.typical},
                  {"backward", e.backward ? document(*e.backward) : Json()},
                  {"threshold", e.threshold},
                  {"decision", e.decision.empty() ? Json() : Json(e.decision)}});
}

}  // namespace saltus
