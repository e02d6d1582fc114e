#include "json_output.h"

#include "base/json.h"

namespace saltus::cli {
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

Json columns_json(const std::vector<ColumnReport>& columns) {
  Json json = Json::array();
  for (const ColumnReport& column : columns) {
    json.push_back({{"name", column.name},
                    {"kind", column.kind},
                    {"missing", column.missing},
                    {"detail", column.detail}});
  }
  return json;
}

}  // namespace

std::string training_json(const Model& model, const std::string& path) {
  const Summary& summary = model.summary();
  Json json = {{"model", path},
               {"task", model.task()},
               {"rows", summary.rows},
               {"rows_without_target", summary.rows_without_target},
               {"features", model.features()},
               {"ignored", columns_json(summary.ignored)},
               {"epochs", summary.epochs},
               {"best_epoch", summary.best_epoch},
               {"ending", summary.ending},
               {"validation", nullptr},
               {"baseline", main_scores(summary.baseline)},
               {"options", model.options()},
               {"warnings", summary.warnings},
               {"seconds", summary.seconds}};
  json[summary.validated ? "validation" : "training"] = main_scores(summary.scores);
  if (!model.labels().empty()) json["labels"] = model.labels();
  return text_of(json);
}

std::string scores_json(Task task, const Scores& scores) {
  Json json = main_scores(scores);
  json["task"] = task;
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
  return text_of(json);
}

std::string folds_json(const CrossValidation& result) {
  Json json = main_scores(result.mean);
  json["task"] = result.task;
  json["warnings"] = result.warnings;
  for (const Scores& fold : result.folds) json["folds"].push_back(main_scores(fold));
  return text_of(json);
}

std::string description_json(const Table& table, const Description& description) {
  return text_of({{"rows", table.rows},
                  {"separator", std::string(1, table.origin.separator)},
                  {"header", table.origin.has_header},
                  {"skipped_lines", table.origin.skipped_lines},
                  {"columns", columns_json(description.columns)},
                  {"warnings", description.warnings}});
}

}  // namespace saltus::cli
