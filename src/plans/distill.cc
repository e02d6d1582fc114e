// The plan behind `distill`: one small network learns a model's outputs, on real and synthetic
// rows.
#include "base/fail.h"
#include "model/scorer.h"
#include "plans/synthetic_rows.h"
#include "saltus/train.h"
#include "table/columns.h"
#include "train/design.h"
#include "train/recipes.h"
#include "train/runner.h"

namespace saltus {
namespace {

constexpr std::size_t kRows = 200'000;
constexpr std::size_t kMostCells = 60'000'000;  // of the encoded rows
constexpr std::size_t kKnots = 32;
// With the knots and the other tables, these keep a header for 30 columns within 100 KB.
constexpr std::size_t kParameters = 19'500;

// The same features, with fewer knots in their ranks.
Encoder coarser(const ModelData& teacher) {
  Features features = teacher.encoder.features;
  for (auto& feature : features) {
    std::vector<Tensor> tensors;
    Json fields = feature->save(tensors);
    if (tensors.empty() || tensors[0].name != "knots" || tensors[0].shape[0] <= kKnots) continue;
    fields.update({{"kind", feature->kind()}, {"columns", feature->columns}});
    for (const Tensor& tensor : tensors) {
      for (std::size_t k = 0; k < kKnots; ++k)
        std::visit(
            [&](auto values) {
              fields[tensor.name].push_back(values[k * (values.size() - 1) / (kKnots - 1)]);
            },
            tensor.values);
    }
    feature = load_feature(fields, nullptr, 0, teacher.schema, teacher.encoder.scaling);
  }
  return {features, teacher.encoder.scaling, teacher.schema};
}

// A file that is read for a model keeps its rows of bare separators, which are no examples.
RowList rows_with_values(const Table& table) {
  RowList rows = all_rows(table.rows);
  std::erase_if(rows, [&](std::size_t r) {
    return std::ranges::none_of(table.columns, [r](const Column& column) {
      return (r < column.numbers.size() && !std::isnan(column.numbers[r])) ||
             (r < column.codes.size() && column.codes[r] >= 0);
    });
  });
  return rows;
}

// The teacher's outputs have no noise, so nothing holds the student back from fitting them.
Settings student_settings(const ModelData& student, const TrainOptions& options) {
  Settings s = student.settings;
  s.activation = {Activation::relu};
  std::tie(s.bias, s.blend, s.init, s.members, s.calibrate) =
      std::tuple(true, true, Init::data, 1, false);
  std::tie(s.optimizer, s.momentum, s.nesterov, s.beta2) =
      std::tuple(Optimizer::adamw, 0.9, false, 0.99);
  std::tie(s.learning_rate, s.schedule, s.weight_decay, s.dropout) =
      std::tuple(0.008, Schedule::one_cycle, 0.005, 0.0);
  std::tie(s.batch_size, s.shuffle, s.epochs, s.target_loss) = std::tuple(256, true, 16, -INFINITY);
  std::tie(s.label_smoothing, s.precision) = std::pair(0.0, Precision::automatic);
  std::tie(s.seed, s.device) = std::tie(options.seed, options.device);
  if (s.embeddings) s.embedding_steps = static_cast<int>(kKnots) - 1;
  for (const int units : {96, 80, 64, 48, 32}) {
    s.layers = {units, units > 64 ? 48 : 32, 32};
    const Shape shape = shape_for(student, s);
    const std::size_t looked_up = std::reduce(student.encoder.embedding.tables.begin(),
                                              student.encoder.embedding.tables.end()) *
                                  Embedding::kCategoryOutputs;
    if (parameter_count(shape) - looked_up <=
        kParameters * std::max<std::size_t>(student.schema.inputs().size(), 30) / 30)
      break;
  }
  s = overlay(
      s, {.layers = options.layers, .activation = options.activation, .epochs = options.epochs});
  check_combination({}, s);
  return s;
}

// As the networks give them: a regression's scaled rates, or probabilities.
std::vector<float> outputs_of(const Target& target, const Predictions& predictions,
                              Binding& binding) {
  if (!target.has_classes())
    return encode_labels(
        target, rates_of(predictions.values, read_exposures(binding, all_rows(predictions.rows))));
  std::vector<float> outputs;
  const bool is_binary = target.task == Task::binary;
  for (std::size_t i = is_binary ? target.positive : 0; i < predictions.probabilities.size();
       i += is_binary ? 2 : 1)
    outputs.push_back(static_cast<float>(predictions.probabilities[i]));
  return outputs;
}

Fit fit_for(const ModelData& student, const Dataset& data, std::span<const Fold> folds) {
  Fit fit{0, student.settings, shape_for(student, student.settings), &data, folds};
  check_shape(fit.shape, 1);
  // A softmax learns only whole labels. The Poisson loss on exp of the same sums takes
  // probabilities, and has the same best weights.
  Activation& output = fit.shape.layers.back().activation;
  if (output == Activation::softmax) output = Activation::exp;
  fit.settings.loss = output == Activation::exp      ? Loss::poisson
                      : student.target.has_classes() ? Loss::cross_entropy
                                                     : Loss::squared;
  fit.settings.clip = output == Activation::exp ? 1 : 0;
  return fit;
}

// Takes the teacher's predictions for the truth.
Scores agreement(const Model& student, const Model& teacher, const Table& rows,
                 const PredictOptions& options) {
  const ModelData unweighted{.schema = student.data().schema, .target = student.data().target};
  Scorer scorer(unweighted);
  scorer.add(student.predict(rows, options), {rows.rows, teacher.predict(rows, options).values});
  return scorer.finish();
}

}  // namespace

Model distill(const Model& teacher, const Table& table, const TrainOptions& options) {
  check_ranges(options);
  const RowList examples = rows_with_values(table);
  if (examples.empty()) fail("{} has no rows with values.", table.origin.name);
  Runner runner(options);
  const PredictOptions predicting{
      .threads = options.threads, .interrupted = options.interrupted, .device = options.device};
  const ModelData& whole = teacher.data();
  ModelData student{whole.schema,    coarser(whole),
                    whole.target,    {},
                    whole.given,     whole.settings,
                    whole.weighting, {{}, {}, whole.record.constant, whole.record.importance},
                    whole.profile};
  student.settings = student_settings(student, options);

  const std::size_t count =
      std::clamp<std::size_t>(kMostCells / student.encoder.width(), 1000, kRows);
  const Table real = take_rows(table, some_of(examples, count / 2));
  student.summary = {.rows = real.rows, .warnings = teacher.predict(real, predicting).warnings};
  Binding real_columns(whole.schema, real);
  const Table rows =
      with_synthetic_rows(real_columns, count, random_for(student.settings, Stream::synthetic));
  Binding binding(whole.schema, rows);
  Dataset data{.rows = count,
               .inputs = std::vector<float>(count * student.encoder.width()),
               .targets = outputs_of(whole.target, teacher.predict(rows, predicting), binding)};
  BoundEncoder(student.encoder, binding)
      .encode_rows(0, count, data.inputs.data(), runner.workers());

  const std::array folds{Fold{all_rows(count), {}}};
  const Fit fit = fit_for(student, data, folds);
  const FitState result = runner.run({&fit, 1})[0];
  check_finite(fit, result);
  student.networks = {{shape_for(student, student.settings), result.members[0].kept}};
  Summary& summary = student.summary;
  std::tie(summary.history, summary.epochs, summary.best_epoch) =
      std::tie(result.history, result.progress.epochs, result.progress.kept_epoch);
  summary.scores = agreement(Model(student), teacher, real, predicting);
  summary.seconds = runner.seconds();
  return Model(std::move(student));
}

}  // namespace saltus
