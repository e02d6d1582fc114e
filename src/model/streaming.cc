// Evaluation, and prediction to a file. Files go a piece at a time, so memory does not grow.
#include <algorithm>

#include "base/fail.h"
#include "base/files.h"
#include "model/model_data.h"
#include "model/prediction_writer.h"
#include "model/scorer.h"
#include "table/reader.h"

namespace saltus {
namespace {

std::size_t piece_rows(const ModelData& model) {
  constexpr std::size_t kCells = 1 << 19;
  return std::clamp<std::size_t>(kCells / (model.encoder.features.size() + model.target.outputs()),
                                 64, 16384);
}

ReadOptions with_threads(ReadOptions reading, const PredictOptions& options) {
  if (reading.threads == 0) reading.threads = options.threads;
  return reading;
}

// Scores tables in turn, as if they were one.
class Evaluation {
 public:
  Evaluation(const ModelData& model, const PredictOptions& options)
      : model_(model), options_(options), scorer_(model.target, model.schema) {}

  void add(const Table& table) {
    Binding binding(model_.schema, table);
    const Truth truth = read_truth(model_.target, binding);
    scorer_.add(predict_bound(model_, binding, options_, surprises_), truth);
  }

  Scores finish() {
    Scores scores = scorer_.finish();
    append(scores.warnings, surprises_.warnings(model_.encoder, model_.schema));
    return scores;
  }

 private:
  const ModelData& model_;
  const PredictOptions& options_;
  Scorer scorer_;
  Surprises surprises_;
};

}  // namespace

std::vector<std::string> Model::predict_file(const std::filesystem::path& input,
                                             const std::filesystem::path& output,
                                             const PredictOptions& options,
                                             const ReadOptions& reading) const {
  const ModelData& model = *data_;
  threshold_for(model, options);  // a wrong call fails before any output
  check_distinct(output, input);
  TableReader reader(input, with_threads(reading, options), &model.schema, false);
  PredictionWriter writer(*this, reader.names(), output, options, reading.raw);
  Surprises surprises;
  for (std::size_t rows = piece_rows(model); rows == piece_rows(model);) {
    const Table piece = reader.read(rows, [&](const Record& row) { writer.keep(row); });
    Binding binding(model.schema, piece);
    writer.write(predict_bound(model, binding, options, surprises));
    rows = piece.rows;
  }
  writer.finish();
  return surprises.warnings(model.encoder, model.schema);
}

Scores Model::evaluate(const Table& table, const PredictOptions& options) const {
  Evaluation evaluation(*data_, options);
  evaluation.add(table);
  return evaluation.finish();
}

Scores Model::evaluate_file(const std::filesystem::path& input, const PredictOptions& options,
                            const ReadOptions& reading) const {
  Evaluation evaluation(*data_, options);
  TableReader reader(input, with_threads(reading, options), &data_->schema);
  for (std::size_t rows = piece_rows(*data_); rows == piece_rows(*data_);) {
    const Table piece = reader.read(rows);
    evaluation.add(piece);
    rows = piece.rows;
  }
  return evaluation.finish();
}

}  // namespace saltus
