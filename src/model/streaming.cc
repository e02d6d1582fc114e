// Evaluation, and prediction to a file. A source is read a chunk at a time, so memory does not
// grow.
#include <algorithm>

#include "base/fail.h"
#include "base/files.h"
#include "model/model_data.h"
#include "model/prediction_writer.h"
#include "model/scorer.h"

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

// Scores tables in turn, as if they were one.
class Evaluation {
 public:
  Evaluation(const ModelData& model, const PredictOptions& options)
      : model_(model), options_(options), scorer_(model), warnings_(model.schema) {}

  void add(const Table& table) {
    Binding binding(model_.schema, table);
    const Labels labels = read_labels(model_.target, binding);
    Weighting weighting = model_.weighting;
    const std::vector<float> weights =
        model_.record.constant.empty()
            ? std::vector<float>()
            : row_weights(table, model_, labels, known_rows(model_, labels), weighting);
    scorer_.add(predict_bound(model_, binding, options_, warnings_), labels, weights);
  }

  Scores finish() {
    Scores scores = scorer_.finish();
    append(scores.warnings, warnings_.texts(model_.schema));
    return scores;
  }

 private:
  const ModelData& model_;
  const PredictOptions& options_;
  Scorer scorer_;
  InputWarnings warnings_;
};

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
      output_columns(*this, input.start(&model.schema, Source::Purpose::prediction), options.keep);
  InputWarnings warnings(model.schema);
  for_each_chunk(model, input, std::span(rows.kept).first(with_cells ? rows.kept.size() : 0),
                 [&](Chunk& chunk) {
                   Binding binding(model.schema, chunk.table);
                   rows.predictions = predict_bound(model, binding, options, warnings);
                   rows.cells = std::move(chunk.kept);
                   use(rows);
                 });
  return warnings.texts(model.schema);
}

Scores Model::evaluate(const Table& table, const PredictOptions& options) const {
  Evaluation evaluation(*data_, options);
  evaluation.add(table);
  return evaluation.finish();
}

Scores Model::evaluate_file(const std::filesystem::path& input, const PredictOptions& options,
                            const ReadOptions& reading) const {
  return evaluate(*csv_source(input, with_threads(reading, options)), options);
}

Scores Model::evaluate(Source& input, const PredictOptions& options) const {
  Evaluation evaluation(*data_, options);
  input.start(&data_->schema, Source::Purpose::evaluation);
  for_each_chunk(*data_, input, {}, [&](const Chunk& chunk) { evaluation.add(chunk.table); });
  return evaluation.finish();
}

}  // namespace saltus
