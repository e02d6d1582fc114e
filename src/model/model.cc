#include <algorithm>
#include <cmath>
#include <cstdint>

#include "base/cores.h"
#include "base/fail.h"
#include "model/ensemble.h"

namespace saltus {
namespace {

Predictors predictors_on(Device device, const std::vector<Network>& networks) {
  Predictors predictors;
  for (const Network& network : networks)
    predictors.push_back(engine_of(device).predictor(network.shape, network.parameters));
  return predictors;
}

template <class Test>
Names names_where(const Schema& schema, const Test& test) {
  Names names;
  for (const SchemaColumn& column : schema.columns) {
    if (test(column)) names.push_back(column.name);
  }
  return names;
}

}  // namespace

double threshold_for(const ModelData& model, const PredictOptions& options) {
  if (!options.threshold) return model.target.threshold;
  const Task task = model.target.task;
  if (!has_threshold(task))
    misuse("{} is for binary and multi-label models, and this one is {}.", option("threshold"),
           name_of(task));
  check_ranges({.threshold = options.threshold});
  return *options.threshold;
}

Predictions predict_bound(const ModelData& model, Binding& binding, const PredictOptions& options,
                          InputWarnings& warnings) {
  const double threshold = threshold_for(model, options);
  const BoundEncoder encoder(model.encoder, binding);
  const std::size_t rows = binding.table().rows;
  Predictions predictions = blank_predictions(model.target, rows);
  const std::vector<Pair> factors =
      options.interval ? interval_factors(model, *options.interval) : std::vector<Pair>();
  predictions.intervals.resize(2 * rows * factors.size());
  const Predictors predictors = options.device == Device::cpu
                                    ? model.predictors
                                    : predictors_on(options.device, model.networks);
  const std::size_t height = engine_of(options.device).rows_at_once();
  Workers workers(useful_threads(rows * model.networks.size(), model.networks[0].parameters.size(),
                                 options.threads));
  std::vector<std::unique_ptr<BlockPredictor>> runners(workers.threads());
  workers.for_each((rows + height - 1) / height, [&](std::size_t block, std::size_t part) {
    if (part == 0 && options.interrupted && options.interrupted()) throw Interrupted();
    if (!runners[part])
      runners[part] = std::make_unique<BlockPredictor>(model, predictors, std::min(rows, height));
    const std::size_t first = block * height;
    const std::size_t count = std::min(height, rows - first);
    runners[part]->predict(encoder, first, count, threshold, predictions);
    if (!factors.empty()) runners[part]->bound(first, count, factors, predictions);
  });
  for (const auto& runner : runners) {
    if (runner) warnings.add(runner->warnings);
  }
  return predictions;
}

Model::Model(ModelData data) {
  data.predictors = predictors_on(Device::cpu, data.networks);
  data.interval_predictors =
      data.intervals ? predictors_on(Device::cpu, data.intervals->networks) : Predictors();
  data.options = options_of(data.settings);
  data_ = std::make_shared<const ModelData>(std::move(data));
}

Task Model::task() const { return data_->target.task; }
const TrainOptions& Model::options() const { return data_->options; }
const std::optional<Search>& Model::search() const { return data_->search; }
const TrainOptions& Model::given_options() const { return data_->given; }
const ReadOptions& Model::given_reading() const { return data_->schema.reading; }
bool Model::has_intervals() const { return data_->intervals.has_value(); }
const std::vector<float>& Model::importance() const { return data_->record.importance; }
bool Model::has_names() const { return data_->schema.has_header; }
const Summary& Model::summary() const { return data_->summary; }

const std::vector<std::string>& Model::labels(std::size_t target) const {
  return data_->target.columns.at(target).labels;
}

Names Model::targets() const {
  Names names;
  for (const auto& target : data_->target.columns)
    names.push_back(data_->schema.columns[target.column].name);
  return names;
}

Names Model::features() const {
  return names_where(data_->schema, std::mem_fn(&SchemaColumn::is_input));
}

Names Model::columns() const {
  return names_where(data_->schema, [](const SchemaColumn& c) {
    return !c.is_target && !c.is_weight && !c.unit_of && !c.is_extra;
  });
}

std::vector<Kind> Model::feature_kinds() const {
  std::vector<Kind> kinds;
  for (const std::size_t c : data_->schema.inputs()) kinds.push_back(data_->schema.columns[c].kind);
  return kinds;
}

bool Model::has_numeric_labels(std::size_t target) const {
  return data_->target.columns.at(target).has_numeric_labels;
}

Model Model::with_threshold(double threshold) const {
  ModelData data = *data_;
  data.target.threshold = data.settings.threshold = threshold_for(data, {.threshold = threshold});
  data.given.threshold = threshold;
  return Model(std::move(data));
}

std::vector<LayerWeights> Model::weights() const {
  const Network& network = data_->networks[0];
  std::vector<LayerWeights> layers(network.shape.layers.size());
  for (const Block& block : blocks_of(network.shape)) {
    for (std::size_t row = 0; row < block.rows; ++row) {
      const auto values =
          block.in(std::span(network.parameters)).subspan(row * block.columns, block.columns);
      if (block.role == Role::weight)
        layers[block.layer].weights.emplace_back(values.begin(), values.end());
      if (block.role == Role::bias) layers[block.layer].biases.assign(values.begin(), values.end());
    }
  }
  return layers;
}

Table Model::read(const std::filesystem::path& path, const ReadOptions& options) const {
  return read(*csv_source(path, options));
}

Table Model::read(Source& source) const {
  source.start(&data_->schema);
  return source.next(SIZE_MAX).table;
}

Predictions Model::predict(const Table& table, const PredictOptions& options) const {
  Binding binding(data_->schema, table);
  InputWarnings warnings(data_->schema);
  Predictions predictions = predict_bound(*data_, binding, options, warnings);
  predictions.warnings = warnings.texts(data_->schema);
  return predictions;
}

std::vector<float> Model::hidden(const Table& table, std::size_t layer) const {
  const std::size_t layers = data_->networks[0].shape.layers.size() - 1;
  if (layer >= layers)
    misuse("there is no hidden layer {}: the model has {}, from 0.", layer, layers);
  std::vector<std::size_t> nearest;
  std::size_t width = 0;
  for (const Network& network : data_->networks) {
    const std::size_t last = std::max<std::size_t>(network.shape.layers.size(), 2) - 2;
    nearest.push_back(layer + 1 == layers ? last : std::min(layer, last));
    width += network.shape.layers[nearest.back()].units;
  }
  Binding binding(data_->schema, table);
  std::vector<float> inputs(table.rows * data_->encoder.width());
  Workers alone(1);
  BoundEncoder(data_->encoder, binding).encode_rows(0, table.rows, inputs.data(), alone);
  std::vector<float> result(table.rows * width);
  for (std::size_t n = 0, offset = 0; n < data_->networks.size(); ++n) {
    const std::size_t units = data_->networks[n].shape.layers[nearest[n]].units;
    const Predictor<float>& predictor = *data_->predictors[n];
    std::vector<float> own(table.rows * units);
    predictor.forward({inputs.data()}, 0, table.rows, nearest[n], own.data(),
                      *predictor.scratch(table.rows));
    for (std::size_t row = 0; row < table.rows; ++row)
      std::copy_n(&own[row * units], units, &result[row * width + offset]);
    offset += units;
  }
  return result;
}

}  // namespace saltus
