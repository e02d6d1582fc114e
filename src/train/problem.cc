#include "train/problem.h"

#include <algorithm>

#include "base/fail.h"
#include "encode/fit.h"
#include "encode/survey.h"
#include "train/design.h"

namespace saltus {
namespace {

constexpr std::size_t kLeastRowsToSplit = 20;
constexpr std::size_t kLeastRowsToFold = 12;

// One for each member.
std::vector<Fold> choose_folds(const Table& table, const TrainOptions& given, Framing& framing,
                               std::vector<std::string>& warnings) {
  TrainOptions& settings = framing.settings;
  const std::size_t members = *settings.members;
  Fold fold{framing.rows, {}};
  if (given.validation_table != nullptr) settings.validation = 0;
  if (settings.validation == 0) return {members, fold};
  const Splitting splitting = framing.splitting(table, Stream::split);
  if (!settings.validation && framing.rows.size() >= kLeastRowsToFold &&
      can_fold(splitting, members)) {
    return make_folds(splitting, members);
  }
  if (framing.rows.size() >= kLeastRowsToSplit || given.validation)
    fold = hold_out(splitting, settings.validation.value_or(0.2));
  if (!fold.validation.empty()) {
    settings.validation = settings.validation.value_or(0.2);
    return {members, fold};
  }
  if (given.validation)
    fail("{} has too few rows to hold any out. Pass --validation 0.", table.origin.name);
  warnings.push_back(
      fmt::format("too few rows ({}) to hold any out, so all were used for training, and "
                  "nothing shows how the model does on new rows.",
                  framing.rows.size()));
  settings.validation = 0;
  return {members, fold};
}

std::vector<std::string> target_doubts(const Table& table, const Framing& framing) {
  std::vector<std::string> doubts;
  for (const TargetColumn& entry : framing.target.columns) {
    const Column& column = table.columns[entry.column];
    const ColumnSample sample(table, column, framing.rows);
    append(doubts, doubts_about(column, sample));
    if (!framing.target.has_classes() && column.kind == Kind::number && sample.low == sample.high &&
        sample.present > 1) {
      doubts.push_back(fmt::format(
          "the target {} is constant, so the model learns only that value.", quote(column.name)));
    }
  }
  if (framing.target.task == Task::regression || framing.target.task == Task::multilabel)
    return doubts;
  std::vector<std::size_t> counts(framing.target.classes());
  for (const std::uint32_t row : framing.rows)
    ++counts[static_cast<std::size_t>(framing.truth[row])];
  std::vector<std::string> lone;
  for (std::size_t c = 0; c < counts.size(); ++c) {
    if (counts[c] == 1) lone.push_back(framing.target.columns[0].labels[c]);
  }
  if (!lone.empty() && framing.settings.validation != 0) {
    doubts.push_back(fmt::format("a class of one row is trained on, but cannot be validated: {}.",
                                 quote_some(lone)));
  }
  return doubts;
}

// Prediction must not ask for, or stumble on, a column that the model does not use.
void ignore_unused(Schema& schema, const Encoder& encoder) {
  std::vector<bool> used(schema.columns.size());
  for (const Feature& feature : encoder.features) used[feature.column] = true;
  for (std::size_t c = 0; c < used.size(); ++c) {
    if (!used[c] && !schema.columns[c].is_target) schema.columns[c].kind = Kind::ignored;
  }
}

}  // namespace

Problem prepare(const Table& table, const TrainOptions& options, Workers& workers,
                const std::optional<Names>& declared) {
  Framing framing(table, options, declared.value_or(Names()));
  Problem problem;
  ModelData& model = problem.model;
  Summary& summary = model.summary;
  summary = {.task_guessed = !options.task,
             .rows = framing.rows.size(),
             .rows_without_target = table.rows - framing.rows.size(),
             .warnings = table.warnings};
  problem.folds = choose_folds(table, options, framing, summary.warnings);
  for (std::size_t m = 0; m < problem.folds.size(); ++m) problem.folds[m].member = m;
  // Across folds, every row is a training row of most members.
  const RowList& training = framing.settings.validation ? problem.folds[0].training : framing.rows;
  const bool keep_constant = !options.weights.empty() || declared.has_value();
  FittedEncoder fitted = fit_encoder(table, training,
                                     {framing.candidates, *framing.settings.scaling,
                                      knots_for(framing.settings, summary.rows), keep_constant},
                                     workers);
  fit_target_scale(framing.target, framing.truth, training, framing.settings);
  append(summary.warnings, fitted.warnings);
  append(summary.warnings, target_doubts(table, framing));
  summary.ignored = std::move(fitted.ignored);
  ignore_unused(framing.schema, fitted.encoder);
  model.schema = std::move(framing.schema);
  model.encoder = std::move(fitted.encoder);
  model.target = std::move(framing.target);
  model.options = std::move(framing.settings);
  check_shape(shape_for(model), problem.folds.size());  // before the rows take their memory
  problem.data.append(model, table, workers);
  if (options.validation_table != nullptr) {
    const RowList rows = problem.data.append(model, *options.validation_table, workers);
    for (Fold& fold : problem.folds) fold.validation = rows;
  }
  return problem;
}

}  // namespace saltus
