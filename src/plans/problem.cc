#include "plans/problem.h"

#include <algorithm>

#include "base/fail.h"
#include "features/choose.h"
#include "features/survey.h"
#include "table/columns.h"
#include "table/lookup.h"
#include "train/initialise.h"
#include "train/recipes.h"

namespace saltus {
namespace {

constexpr std::size_t kLeastRowsToSplit = 20;
constexpr std::size_t kLeastRowsToFold = 12;

// One for each member.
std::vector<Fold> choose_folds(const Table& table, const TrainOptions& given, Roles& roles,
                               const Splitting& splitting, Messages& warnings) {
  Settings& settings = roles.settings;
  const std::size_t members = settings.members;
  Fold fold{roles.rows, {}};
  if (given.validation_table != nullptr) settings.validation = 0;
  if (settings.validation == 0) return {members, fold};
  if (settings.has_folds() && roles.rows.size() >= kLeastRowsToFold &&
      can_fold(splitting, members)) {
    return make_folds(splitting, members);
  }
  if (settings.has_folds()) settings.validation = 0.2;
  if (roles.rows.size() >= kLeastRowsToSplit || given.validation)
    fold = hold_out(splitting, settings.validation);
  if (!fold.validation.empty()) return {members, fold};
  if (given.validation)
    fail("{} has too few rows to hold any out. Pass {}.", table.origin.name,
         option("validation", "0"));
  warnings.push_back(
      fmt::format("too few rows ({}) to hold any out, so all were used for training, and "
                  "nothing shows how the model does on new rows.",
                  roles.rows.size()));
  settings.validation = 0;
  return {members, fold};
}

std::vector<std::string> target_doubts(const Table& table, const Roles& roles) {
  std::vector<std::string> doubts;
  for (const TargetColumn& entry : roles.target.columns) {
    const Column& column = table.columns[entry.column];
    const ColumnSample sample(table, column, roles.rows);
    append(doubts, doubts_about(column, sample));
    if (!roles.target.has_classes() && column.kind == Kind::number && sample.low == sample.high &&
        sample.present > 1) {
      doubts.push_back(fmt::format(
          "the target {} is constant, so the model learns only that value.", quote(column.name)));
    }
  }
  if (roles.target.task == Task::regression || roles.target.task == Task::multilabel) return doubts;
  std::vector<std::size_t> counts(roles.target.classes());
  for (const std::uint32_t row : roles.rows) ++counts[static_cast<std::size_t>(roles.labels[row])];
  std::vector<std::string> lone;
  for (std::size_t c = 0; c < counts.size(); ++c) {
    if (counts[c] == 1) lone.push_back(roles.target.columns[0].labels[c]);
  }
  if (!lone.empty() && roles.settings.validation != 0) {
    doubts.push_back(fmt::format("a class of one row is trained on, but cannot be validated: {}.",
                                 quote_some(lone)));
  }
  return doubts;
}

// The table with one more column for each whose numbers have several units, and the positions of
// those; nothing if there are none.
std::optional<Table> with_unit_columns(const Table& table, std::vector<std::size_t>& parents) {
  std::optional<Table> wider;
  for (std::size_t c = 0; c < table.columns.size(); ++c) {
    const Column& column = table.columns[c];
    if (column.kind != Kind::number || column.codes.empty()) continue;
    if (!wider) wider = table;
    std::string name = column.name + " unit";
    while (match_names({name}, names_in(wider->columns))[0]) name += '_';
    wider->columns.push_back(units_of(column, name));
    parents.push_back(c);
  }
  return wider;
}

}  // namespace

// Chooses the folds, and any final folds.
void Problem::split(const Table& table, const TrainOptions& given, Roles& roles,
                    bool is_first_chunk) {
  const Settings& settings = roles.settings;
  Summary& summary = model.summary;
  // With no rows held out, some are still needed to choose the length by.
  const bool needs_length = settings.validation == 0 && !is_first_chunk &&
                            given.validation_table == nullptr && has_open_length(given, settings) &&
                            summary.rows >= kLeastRowsToAdapt;
  if (needs_length) roles.settings.validation = 0.2;
  splitting = roles.splitting(table, Stream::split);
  folds = choose_folds(table, given, roles, splitting, summary.warnings);
  const bool is_series = roles.time && settings.validation > 0;
  // A search judges its trials on the sample alone. So must any split that keeps rows apart from
  // their like, as those are among the other rows too.
  const bool keeps_apart = settings.split != Split::stratified || roles.copies > 0;
  const bool judges_sample = others != nullptr && !folds[0].validation.empty() && keeps_apart;
  if (others != nullptr && has_open_length(given, settings))
    sample_stretch =
        std::sqrt(static_cast<double>(summary.rows) / static_cast<double>(roles.rows.size()));
  if (needs_length || is_series || judges_sample ||
      (others != nullptr && given.recipe == Recipe::best)) {
    for (std::size_t m = 0; m < folds.size(); ++m) final_folds.push_back({roles.rows, {}, m});
    folds.resize(std::min<std::size_t>(folds.size(), 2));
  }
  for (std::size_t m = 0; m < folds.size(); ++m) folds[m].member = m;
  if (!folds[0].validation.empty()) summary.copies = roles.copies;
}

Problem::Problem(const Table& read, const TrainOptions& given, Workers& workers,
                 const std::optional<Names>& declared, const OtherRows* rest) {
  const std::size_t more = rest != nullptr ? rest->with_target : 0;
  others = more > 0 ? rest : nullptr;
  std::vector<std::size_t> parents;
  const std::optional<Table> wider = with_unit_columns(read, parents);
  const Table& table = wider ? *wider : read;
  TrainOptions options = given;
  if (wider && options.target.empty() && !read.origin.has_header)
    options.target = read.columns.back().name;
  Roles roles(table, options, declared.value_or(Names()), {more});
  for (std::size_t p = 0; p < parents.size(); ++p)
    roles.schema.columns[read.columns.size() + p].unit_of = parents[p];
  const Settings& settings = roles.settings;
  Summary& summary = model.summary;
  summary = {.task_guessed = !given.task,
             .rows = roles.rows.size() + more,
             .rows_without_target = (rest != nullptr ? rest->whole.extent.rows : table.rows) -
                                    roles.rows.size() - more,
             .warnings = table.warnings};
  split(table, given, roles, declared.has_value());
  candidates = roles.candidates;
  table_rows = table.rows;
  texts = select_columns(settings.text, names_in(read.columns), "text");
  for (const std::size_t c : texts) {
    if (table.columns[c].kind != Kind::category || std::ranges::count(candidates, c) == 0)
      misuse("{} names {}, which is not an input that holds text.", option("text"),
             quote(table.columns[c].name));
  }
  model.settings = settings;
  const RowList& training = encoded_rows();
  const bool keep_constant = !given.weights.empty() || declared.has_value();
  model.encoder = fit_encoder(
      table, roles.candidates, training,
      {settings.scaling, knots_for(settings, summary.rows), keep_constant, false, settings.time,
       settings.derive && (summary.rows >= kLeastRowsToAdapt || !texts.empty())},
      roles.schema, summary, workers);
  if (!roles.target.has_classes() && !given.output_activation && settings.scaling != Scaling::none)
    fit_target_scale(roles.target, rates_of(roles.labels, roles.exposures), training,
                     settings.loss);
  append(summary.warnings, target_doubts(table, roles));

  model.schema = std::move(roles.schema);
  model.target = std::move(roles.target);
  model.given = stored_part(given);
  // Starting weights are not stored, but what they decided is.
  if (!given.weights.empty())
    std::tie(model.given.recipe, model.given.layers) = std::tie(settings.recipe, settings.layers);
  if (!settings.class_weight.empty() && settings.recipe != Recipe::plain)
    weigh_decisions(model, table, roles.labels, roles.rows);
  check_shape(shape_for(model, settings), settings.members);
}

void Problem::load(const Table& table, const TrainOptions& given, Workers& workers) {
  data.append(model, table, model.weighting, workers);
  Binding binding(model.schema, table);
  model.profile = profile_of(binding, encoded_rows(), workers);
  if (given.validation_table == nullptr) return;
  Weighting own{model.weighting.classes};
  const RowList rows = data.append(model, *given.validation_table, own, workers);
  for (Fold& fold : folds) fold.validation = rows;
}

Fit Problem::final_fit(Fit fit, const Settings& settings, const Progress& judged,
                       double deadline) const {
  fit.settings = settings;
  fit.more = store.get();
  fit.deadline = deadline;
  if (final_folds.empty()) return fit;
  if (fit.selects_epoch)
    fit.settings.epochs = static_cast<int>(std::ceil(judged.kept_epoch / sample_stretch));
  fit.folds = final_folds;
  fit.logit_factor = judged.logit_factor;
  return fit;
}

Fit Problem::fit(const Settings& settings, const TrainOptions& given, double deadline) const {
  Fit result{0, settings, shape_for(model, settings), &data, folds, deadline};
  // A refit has no rows to choose an epoch by, so it needs a length that a whole run was judged at.
  result.selects_epoch = final_folds.empty() || !chooses_length(given, settings);
  result.settings.epochs = static_cast<int>(std::ceil(settings.epochs * sample_stretch));
  result.ends_on_turning = has_open_length(given, settings);
  if (!settings.derive) result.muted = model.encoder.derived_inputs(model.schema);
  if (!given.weights.empty())
    result.start.parameters = given_parameters(result.shape, given.weights);
  return result;
}

}  // namespace saltus
