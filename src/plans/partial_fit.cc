// The plan behind `partial_fit`: one epoch on each chunk, at a constant rate.
//
// A first chunk may be too small to fit an encoder on, or have a column or target that has not yet
// varied. So the early chunks are kept, and if later ones show more, training starts again on all.
#include <algorithm>

#include "base/fail.h"
#include "plans/problem.h"
#include "plans/sampling.h"
#include "table/columns.h"
#include "table/lookup.h"

namespace saltus {
namespace {

constexpr std::size_t kEnoughRows = 100;
constexpr std::size_t kMostKeptChunks = 128;
constexpr std::size_t kMostKeptCells = 4'000'000;

using Chunks = std::vector<std::shared_ptr<const Table>>;

Settings settings_of(const ModelData& model, std::size_t network, int epochs) {
  Settings settings = model.settings;
  if (model.search) {
    const std::vector<Winner>& winners = model.search->winners;
    settings =
        overlay(settings, winners.at(network * winners.size() / model.networks.size()).options);
    settings.learning_rate = model.given.learning_rate.value_or(settings.learning_rate);
  }
  // A falling schedule's rate is its peak, which would undo what the model has learned.
  if (settings.schedule != Schedule::constant) settings.learning_rate /= 10;
  settings.schedule = Schedule::constant;
  settings.epochs = epochs;
  return settings;
}

void lift_floors(Target& target, const Labels& labels) {
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] < 0) target.columns[i % target.columns.size()].floor.reset();
  }
}

void train_networks(ModelData& model, const Dataset& data, const RowList& rows,
                    const RowStore* more, int epochs, Runner& runner) {
  std::vector<LearnerState<float>>& optimizers = model.continuation.optimizers;
  optimizers.resize(model.networks.size());
  const std::array folds{Fold{rows, {}}};
  std::vector<Fit> fits;
  for (std::size_t n = 0; n < model.networks.size(); ++n) {
    optimizers[n].parameters = std::move(model.networks[n].parameters);
    const std::uint64_t variant = optimizers[n].steps * model.networks.size() + n;
    fits.push_back({n, settings_of(model, n, epochs), model.networks[n].shape, &data, folds,
                    INFINITY, variant, false, true, std::move(optimizers[n]), more});
  }
  for (FitState& result : runner.run(fits)) {
    check_finite(fits[result.id], result);
    optimizers[result.id] = std::move(result.members[0].learner);
    model.networks[result.id].parameters = std::exchange(optimizers[result.id].parameters, {});
    model.summary.history = result.history;
  }
  model.summary.best_epoch = model.summary.epochs += epochs;
  // These describe the networks as they were.
  model.record = {};
  model.intervals.reset();
}

void train_epoch(ModelData& model, const Table& chunk, Runner& runner) {
  Dataset data;
  const RowList rows = data.append(model, chunk, model.weighting, runner.workers());
  lift_floors(model.target, data.labels);
  train_networks(model, data, rows, nullptr, 1, runner);
}

bool is_blank(const Table& table, const Column& column) {
  return column.kind != Kind::ignored &&
         ColumnSample(table, column, all_rows(table.rows)).present == 0;
}

// An untrained model for the rows.
ModelData design(const Table& rows, const TrainOptions& given, const Names& classes,
                 Workers& workers) {
  TrainOptions options = given;
  options.recipe = given.recipe.value_or(Recipe::plain);  // the others need their schedule
  options.validation = 0;
  options.members = 1;
  Problem problem(rows, options, workers, classes);
  const Fit fit = problem.fit(problem.model.settings, options, INFINITY);
  ModelData model = std::move(problem.model);
  model.networks = {{fit.shape, fit.start.parameters}};
  std::tie(model.given.validation, model.given.members) = std::tie(given.validation, given.members);
  model.continuation.encoder_rows = rows.rows;
  for (const ColumnReport& ignored : model.summary.ignored) {
    const auto c = match_names({ignored.name}, names_in(rows.columns))[0];
    // A category of which no value has come twice yet is as good as blank.
    if (c && (is_blank(rows, rows.columns[*c]) ||
              (rows.rows < kEnoughRows && rows.columns[*c].kind == Kind::category)))
      model.continuation.blank_columns.push_back(*c);
  }
  return model;
}

// The columns and targets that had not varied when the encoder was fitted.
std::size_t count_unvaried(const ModelData& model) {
  const auto is_constant = [](const SchemaColumn& c) {
    return c.is_input() && c.low == c.high && c.categories.size() < 2;
  };
  return model.continuation.blank_columns.size() +
         std::ranges::count_if(model.schema.columns, is_constant) +
         std::ranges::count(model.target.columns, 0.0, &TargetColumn::scale);
}

// The chunk's column for one that was blank so far, if it has values now.
std::optional<Column> filled_column(const ModelData& model, const Table& chunk, std::size_t c) {
  const auto place =
      locate(model.schema, names_in(chunk.columns), chunk.origin.has_header, chunk.origin.name)[c];
  if (!place || chunk.columns[*place].kind == Kind::ignored ||
      is_blank(chunk, chunk.columns[*place]))
    return std::nullopt;
  const ReadOptions& given = model.schema.reading;
  return interpret(
             {{chunk.columns[*place]}},
             {.decimal = given.decimal, .date_format = given.date_format, .missing = given.missing})
      .columns[0];
}

// The model's inputs, targets and blank columns, on the rows of all the chunks.
Table joined(const ModelData& model, const Chunks& chunks) {
  Schema schema = model.schema;
  for (const std::size_t c : model.continuation.blank_columns) {
    schema.columns[c].kind = filled_column(model, *chunks.back(), c).value_or(Column()).kind;
  }
  Table all{.rows = 0,
            .origin = {.name = chunks[0]->origin.name,
                       .has_header = schema.has_header,
                       .reading = schema.reading}};
  for (const SchemaColumn& column : schema.columns)
    all.columns.push_back({.name = column.name, .kind = column.kind, .format = column.format});
  std::vector<std::vector<Column>> pieces(all.columns.size());
  for (const auto& chunk : chunks) {
    Binding binding(schema, *chunk);
    for (std::size_t c = 0; c < pieces.size(); ++c) {
      if (all.columns[c].kind != Kind::ignored) pieces[c].push_back(binding.column(c));
    }
    all.rows += chunk->rows;
  }
  for (std::size_t c = 0; c < pieces.size(); ++c) {
    if (pieces[c].empty()) continue;
    Column whole = concatenated(std::move(pieces[c]));
    Column& column = all.columns[c];
    std::tie(column.numbers, column.codes, column.categories) =
        std::tie(whole.numbers, whole.codes, whole.categories);
    if (column.kind != Kind::category) column.codes = {};
  }
  return all;
}

// Starts again on all the kept chunks, if together they call for another encoder.
bool restart(ModelData& model, Runner& runner) {
  const Chunks chunks = model.continuation.chunks;
  TrainOptions given = model.given;
  given.sample_weight = given.group = "";
  given.target = model.settings.target;
  given.task = model.target.task;
  given.keep_extremes = true;
  ModelData next =
      design(joined(model, chunks), given, model.target.columns[0].labels, runner.workers());
  const std::size_t before = model.continuation.encoder_rows;
  const bool has_grown =
      before < kEnoughRows && next.continuation.encoder_rows >= std::min(2 * before, kEnoughRows);
  if (!has_grown && count_unvaried(next) >= count_unvaried(model)) return false;
  for (std::size_t c = 0; c < model.schema.columns.size(); ++c) {
    const auto parts = [](SchemaColumn& column) {
      return std::tie(column.is_weight, column.unit, column.has_units, column.unit_of);
    };
    parts(next.schema.columns[c]) = parts(model.schema.columns[c]);
  }
  for (std::size_t t = 0; t < model.target.columns.size(); ++t)
    next.target.columns[t].has_numeric_labels = model.target.columns[t].has_numeric_labels;
  std::tie(next.given, next.settings, next.continuation.chunks) =
      std::tie(model.given, model.settings, chunks);
  next.networks[0].shape = shape_for(next, next.settings);
  model = std::move(next);
  for (const auto& chunk : chunks) train_epoch(model, *chunk, runner);
  return true;
}

// Returns whether the chunk was kept.
bool keep_if_unsettled(ModelData& model, const Table& chunk) {
  Continuation& state = model.continuation;
  std::size_t cells = chunk.rows * chunk.columns.size();
  for (const auto& kept : state.chunks) cells += kept->rows * kept->columns.size();
  const bool is_unsettled = state.encoder_rows < kEnoughRows || count_unvaried(model) > 0;
  if (!is_unsettled || state.chunks.size() == kMostKeptChunks || cells > kMostKeptCells) {
    state.chunks.clear();
    return false;
  }
  state.chunks.push_back(std::make_shared<const Table>(take_rows(chunk, all_rows(chunk.rows))));
  return true;
}

// Without the early chunks, a constant target can still be given a scale, but no column can be
// added.
void adapt_without_restart(ModelData& model, const Table& chunk) {
  for (const std::size_t c : model.continuation.blank_columns) {
    if (model.continuation.encoder_rows < kEnoughRows || !filled_column(model, chunk, c)) continue;
    const std::string& name = model.schema.columns[c].name;
    fail(
        "column {} was blank in the first chunks, so the model cannot learn from it. Begin with a "
        "chunk that has "
        "values in it, or with {}.",
        quote(name), option("ignore", shell_word(name)));
  }
  if (std::ranges::count(model.target.columns, 0.0, &TargetColumn::scale) == 0) return;
  Binding binding(model.schema, chunk);
  const Labels labels = read_labels(model.target, binding);
  Target now = model.target;
  const RowList rows = labelled_rows(now, labels);
  fit_target_scale(now, rates_of(labels, read_exposures(binding, rows)), rows, model.settings.loss);
  for (std::size_t t = 0; t < now.columns.size(); ++t) {
    TargetColumn& own = model.target.columns[t];
    if (own.scale == 0)
      own.scale = std::hypot(now.columns[t].scale, now.columns[t].centre - own.centre);
  }
}

TrainOptions run_options(const TrainOptions& options) {
  return {.threads = options.threads, .device = options.device, .interrupted = options.interrupted};
}

// The model, with those of the options that may change as training goes on.
ModelData to_continue(const Model& model, const TrainOptions& options) {
  check_ranges(options);
  ModelData next = model.data();
  next.settings = overlay(next.settings, {.sample_weight = options.sample_weight,
                                          .learning_rate = options.learning_rate});
  next.settings.device = options.device;
  if (options.learning_rate) next.given.learning_rate = options.learning_rate;
  return next;
}

void refuse_fixed_options(const Model& model, TrainOptions options) {
  options.sample_weight = "";
  options.learning_rate = options.epochs = std::nullopt;
  if (options.target == model.targets()) options.target = {};
  visit_model_options(options, [](const char* name, const auto& field, const char* /*help*/) {
    if (field != std::decay_t<decltype(field)>())
      misuse("{} cannot be given to a model that goes on training. Leave it out, or train anew.",
             option(name));
  });
}

}  // namespace

Model continue_training(const Model& model, Source& source, const TrainOptions& options) {
  constexpr double kSteps = 200;  // that the epochs give by default, if there are few rows
  constexpr double kMostEpochs = 30;
  refuse_fixed_options(model, options);
  TrainOptions run = run_options(options);
  std::tie(run.on_epoch, run.on_progress) = std::tie(options.on_epoch, options.on_progress);
  Runner runner(run);
  ModelData next = to_continue(model, options);
  next.continuation.chunks.clear();

  OtherRows all{whole_table(source)};
  all.read(only_targets_and({}, next.schema),
           [&](Binding& chunk, RowSpan /*rows*/, std::size_t /*first*/) {
             const Labels labels = read_labels(next.target, chunk);
             all.with_target += labelled_rows(next.target, labels).size();
             lift_floors(next.target, labels);
           });
  if (all.with_target == 0) fail("the table has no row with a target.");
  const auto store = store_rows(all, next, {}, options, runner);
  const double batches = static_cast<double>(all.with_target) / next.settings.batch_size;
  const auto usual = static_cast<int>(std::min(std::ceil(kSteps / batches), kMostEpochs));
  next.summary = {.rows = all.with_target, .rows_without_target = all.count() - all.with_target};
  train_networks(next, {}, {}, store.get(), options.epochs.value_or(usual), runner);
  next.summary.seconds = runner.seconds();
  return Model(std::move(next));
}

Model partial_fit(const Table& chunk, const TrainOptions& options, const Names& classes) {
  if (options.recipe == Recipe::best)
    misuse("partial_fit trains one network, so it cannot search. Use another {}.",
           option("recipe"));
  const TrainOptions run = run_options(options);
  Runner runner(run);
  TrainOptions given = options;
  given.validation_table = nullptr;
  ModelData model = design(chunk, given, classes, runner.workers());
  if (options.weights.empty()) keep_if_unsettled(model, chunk);
  train_epoch(model, chunk, runner);
  return Model(std::move(model));
}

Model partial_fit(const Model& model, const Table& chunk, const TrainOptions& options) {
  ModelData next = to_continue(model, options);
  const TrainOptions run = run_options(options);
  Runner runner(run);
  const bool may_restart = !next.continuation.chunks.empty();
  if (!(may_restart && keep_if_unsettled(next, chunk) && restart(next, runner))) {
    adapt_without_restart(next, chunk);
    train_epoch(next, chunk, runner);
  }
  return Model(std::move(next));
}

}  // namespace saltus
