// Evaluation, and prediction to a file. A source is read a chunk at a time, so memory does not
// grow.
#include <algorithm>

#include "base/fail.h"
#include "base/files.h"
#include "model/contributions.h"
#include "model/evaluation.h"
#include "model/prediction_writer.h"
#include "table/cast.h"
#include "table/lookup.h"

namespace saltus {
namespace {

// Calls `work` on each chunk of a source that has been started.
template <class Work>
void for_each_chunk(const ModelData& model, Source& source, std::span<const std::size_t> keep,
                    const Work& work) {
  constexpr std::size_t kCells = 1 << 19;
  const std::size_t most = std::clamp<std::size_t>(
      kCells / (model.encoder.features.size() + model.target.outputs()), 64, 16384);
  for (std::size_t rows = most; rows == most;) {
    Chunk chunk = source.next(most, keep);
    work(chunk);
    rows = chunk.table.rows;
  }
}

ReadOptions with_threads(ReadOptions reading, const PredictOptions& options) {
  if (reading.threads == 0) reading.threads = options.threads;
  return reading;
}

}  // namespace

std::vector<std::string> Model::predict_file(const std::filesystem::path& input,
                                             const std::filesystem::path& output,
                                             const PredictOptions& options,
                                             const ReadOptions& reading) const {
  check_distinct(output, input);
  return predict_file(*csv_source(input, with_threads(reading, options)), output, options,
                      reading.raw);
}

std::vector<std::string> Model::predict_file(Source& input, const std::filesystem::path& output,
                                             const PredictOptions& options, bool raw) const {
  PredictionWriter writer(*this, output, options, raw);
  auto warnings = predict_rows(
      input, [&](const PredictedRows& rows) { writer.write(rows); }, options);
  writer.finish();
  return warnings;
}

std::vector<std::string> Model::predict_rows(Source& input,
                                             const std::function<void(const PredictedRows&)>& use,
                                             const PredictOptions& options, bool with_cells) const {
  const ModelData& model = *data_;
  threshold_for(model, options);  // a wrong call fails before any output
  PredictedRows rows =
      output_columns(*this, input.start(&model.schema, Source::Purpose::prediction), options);
  InputWarnings warnings(model.schema);
  for_each_chunk(model, input, std::span(rows.kept).first(with_cells ? rows.kept.size() : 0),
                 [&](Chunk& chunk) {
                   Binding binding(model.schema, chunk.table);
                   rows.predictions = predict_bound(model, binding, options, warnings);
                   rows.cells = std::move(chunk.kept);
                   if (options.explained) {
                     rows.numbers = contributions_of(model, binding, rows.predictions,
                                                     *options.explained, options);
                     rows.predictions = {.rows = chunk.table.rows};
                   } else {
                     rows.numbers = options.interval ? rows.predictions.intervals
                                                     : rows.predictions.probabilities;
                   }
                   use(rows);
                 });
  return warnings.texts(model.schema);
}

Predictions Model::predict(Source& input, const PredictOptions& options) const {
  Predictions all = blank_predictions(data_->target, 0);
  const auto add = [&all](const PredictedRows& rows) {
    all.rows += rows.predictions.rows;
    for (const auto part :
         {&Predictions::values, &Predictions::probabilities, &Predictions::intervals})
      append(all.*part, rows.predictions.*part);
  };
  PredictOptions plain = options;
  plain.explained.reset();
  all.warnings = predict_rows(input, add, plain, false);
  return all;
}

Scores Model::evaluate(const Table& table, const PredictOptions& options) const {
  Evaluation evaluation(*data_, options);
  std::vector<std::string> groups;
  for (const std::size_t c : evaluation.group_column(names_in(table.columns))) {
    if (table.columns[c].kind == Kind::ignored)
      misuse("{} names {}, which was not read.", option("by"), quote(options.by));
    const Column text = cast(table.columns[c], Kind::category);
    for (const std::int32_t code : text.codes)
      groups.push_back(code < 0 ? "" : text.categories[code]);
  }
  evaluation.add(table, groups);
  return evaluation.finish();
}

Scores Model::evaluate_file(const std::filesystem::path& input, const PredictOptions& options,
                            const ReadOptions& reading) const {
  return evaluate(*csv_source(input, with_threads(reading, options)), options);
}

Scores Model::evaluate(Source& input, const PredictOptions& options) const {
  Evaluation evaluation(*data_, options);
  const Names names = input.start(&data_->schema, Source::Purpose::evaluation);
  for_each_chunk(*data_, input, evaluation.group_column(names),
                 [&](const Chunk& chunk) { evaluation.add(chunk.table, chunk.kept); });
  return evaluation.finish();
}

}  // namespace saltus
