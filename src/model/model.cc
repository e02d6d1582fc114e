#include <algorithm>
#include <cmath>
#include <cstdint>

#include "base/cores.h"
#include "base/fail.h"
#include "model/model_data.h"
#include "table/lookup.h"
#include "table/reader.h"

namespace saltus {
namespace {

constexpr std::size_t kBlockRows = 288;

// One thread's memory for passing blocks of rows through all the networks.
class BlockRunner {
 public:
  BlockRunner(const ModelData& model, std::size_t rows)
      : model_(model), outputs_(rows * model.target.outputs()) {
    for (const auto& predictor : model.predictors) scratch_.push_back(predictor->scratch(rows));
  }

  void run(const BoundEncoder& encoder, std::size_t first, std::size_t count, float* mean) {
    inputs_.resize(count * model_.encoder.width());
    encoder.encode(first, count, inputs_.data());
    encoder.count_surprises(first, count, surprises);
    run(inputs_.data(), count, mean);
  }

  void run(const float* inputs, std::size_t count, float* mean) {
    const std::size_t size = count * model_.target.outputs();
    for (std::size_t n = 0; n < scratch_.size(); ++n) {
      model_.predictors[n]->forward({inputs}, 0, count, model_.networks[n].shape.layers.size() - 1,
                                    outputs_.data(), *scratch_[n]);
      for (std::size_t i = 0; i < size; ++i) mean[i] += outputs_[i];
    }
    for (std::size_t i = 0; i < size; ++i) mean[i] /= static_cast<float>(scratch_.size());
  }

  Surprises surprises;

 private:
  const ModelData& model_;
  std::vector<float> inputs_;
  std::vector<float> outputs_;
  std::vector<std::unique_ptr<Predictor<float>::Scratch>> scratch_;
};

}  // namespace

double threshold_for(const ModelData& model, const PredictOptions& options) {
  if (!options.threshold) return model.target.threshold;
  const Task task = model.target.task;
  if (task != Task::binary && task != Task::multilabel) {
    misuse("--threshold is for binary and multi-label models, and this one is {}.", name_of(task));
  }
  if (!(*options.threshold >= 0 && *options.threshold <= 1)) {
    misuse("--threshold must be from 0 to 1, not {}.", *options.threshold);
  }
  return *options.threshold;
}

std::vector<float> run_networks(const ModelData& model, Binding& binding,
                                const PredictOptions& options, Surprises& surprises) {
  const BoundEncoder encoder(model.encoder, binding);
  const std::size_t rows = binding.table().rows;
  const std::size_t width = model.target.outputs();
  std::vector<float> outputs(rows * width);
  Workers workers(useful_threads(rows * model.networks.size(), model.networks[0].parameters.size(),
                                 options.threads));
  std::vector<std::optional<BlockRunner>> runners(workers.threads());
  workers.for_each((rows + kBlockRows - 1) / kBlockRows, [&](std::size_t block, std::size_t part) {
    if (part == 0 && options.interrupted && options.interrupted()) throw Interrupted();
    if (!runners[part]) runners[part].emplace(model, std::min(rows, kBlockRows));
    const std::size_t first = block * kBlockRows;
    runners[part]->run(encoder, first, std::min(kBlockRows, rows - first), &outputs[first * width]);
  });
  for (const auto& runner : runners) {
    if (runner) surprises.add(runner->surprises);
  }
  const auto bad =
      std::find_if(outputs.begin(), outputs.end(), [](float v) { return !std::isfinite(v); });
  if (bad != outputs.end()) {
    fail("{}: the row's numbers are so large that the network overflows. Check their units.",
         place_of(binding.table(), (bad - outputs.begin()) / width));
  }
  return outputs;
}

std::vector<float> run_encoded(const ModelData& model, const std::vector<float>& inputs) {
  const std::size_t rows = inputs.size() / model.encoder.width();
  std::vector<float> outputs(rows * model.target.outputs());
  BlockRunner(model, rows).run(inputs.data(), rows, outputs.data());
  return outputs;
}

Model::Model(ModelData data) {
  data.predictors.clear();
  for (const Network& network : data.networks) {
    data.predictors.push_back(make_predictor<float>(network.shape, network.parameters));
  }
  // These may point into the caller's memory.
  data.options.validation_table = nullptr;
  data.options.on_epoch = nullptr;
  data.options.interrupted = nullptr;
  data_ = std::make_shared<const ModelData>(std::move(data));
}

Task Model::task() const { return data_->target.task; }
const TrainOptions& Model::options() const { return data_->options; }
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
  Names names;
  for (const auto& feature : data_->encoder.features)
    names.push_back(data_->schema.columns[feature.column].name);
  return names;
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
  return TableReader(path, options, &data_->schema).read(SIZE_MAX);
}

Predictions Model::predict(const Table& table, const PredictOptions& options) const {
  const double threshold = threshold_for(*data_, options);
  Binding binding(data_->schema, table);
  Surprises surprises;
  Predictions predictions =
      decode(data_->target, run_networks(*data_, binding, options, surprises), threshold);
  predictions.warnings = surprises.warnings(data_->encoder, data_->schema);
  return predictions;
}

std::vector<float> Model::hidden(const Table& table, std::size_t layer) const {
  std::size_t width = 0;
  for (const Network& network : data_->networks) {
    const std::size_t layers = network.shape.layers.size() - 1;
    if (layer >= layers)
      misuse("there is no hidden layer {}: the model has {}, from 0.", layer, layers);
    width += network.shape.layers[layer].units;
  }
  Binding binding(data_->schema, table);
  std::vector<float> inputs(table.rows * data_->encoder.width());
  Workers alone(1);
  BoundEncoder(data_->encoder, binding).encode_all(inputs.data(), alone);
  std::vector<float> result(table.rows * width);
  for (std::size_t n = 0, offset = 0; n < data_->networks.size(); ++n) {
    const std::size_t units = data_->networks[n].shape.layers[layer].units;
    const Predictor<float>& predictor = *data_->predictors[n];
    std::vector<float> own(table.rows * units);
    predictor.forward({inputs.data()}, 0, table.rows, layer, own.data(),
                      *predictor.scratch(table.rows));
    for (std::size_t row = 0; row < table.rows; ++row)
      std::copy_n(&own[row * units], units, &result[row * width + offset]);
    offset += units;
  }
  return result;
}

}  // namespace saltus
