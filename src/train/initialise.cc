#include "train/initialise.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/files.h"
#include "base/json.h"
#include "base/limits.h"
#include "diagnose/layers.h"
#include "features/sample.h"
#include "network/catalogue.h"
#include "saltus/train.h"
#include "train/monotone.h"

namespace saltus {
namespace {

void draw_weights(std::span<float> weights, const Block& block, Init init, double gain,
                  Random& random) {
  const auto fan_in = static_cast<double>(block.rows);
  if (init == Init::data) init = Init::suited;
  if (init == Init::suited && gain == 0) init = Init::glorot;
  const double limit =
      init == Init::glorot ? std::sqrt(6 / (fan_in + static_cast<double>(block.columns))) : 0.5;
  const double deviation =
      init == Init::normal ? 0.1 : std::sqrt((init == Init::he ? 2 : gain) / fan_in);
  for (float& weight : weights) {
    // Uniform draws of the same variance serve the suited kind as well, at a tenth of the cost.
    if (init == Init::suited) {
      weight = static_cast<float>(deviation * std::numbers::sqrt3 * random.uniform(-1, 1));
    } else if (init == Init::glorot || init == Init::uniform) {
      weight = static_cast<float>(random.uniform(-limit, limit));
    } else {
      weight = static_cast<float>(deviation * random.normal());
    }
  }
}

void draw_embedding(std::span<float> values, Role role, double sigma, Random& random) {
  for (float& value : values) {
    if (role == Role::frequency) value = static_cast<float>(sigma * random.normal());
    if (role == Role::phase) value = static_cast<float>(random.uniform());
    if (role == Role::mix) value = static_cast<float>(random.uniform(-0.35, 0.35));
    if (role == Role::table) value = static_cast<float>(random.uniform(-0.1, 0.1));
    if (role == Role::scale) value = 1;
  }
}

// The codes for missing and unknown may never come up in training, so they start neutral.
void clear_spare_codes(std::span<float> values, const Embedding& embedding) {
  std::size_t end = 0;
  for (const std::size_t codes : embedding.tables) {
    end += codes * Embedding::kCategoryOutputs;
    std::fill_n(&values[end - 2 * Embedding::kCategoryOutputs], 2 * Embedding::kCategoryOutputs,
                0.0F);
  }
}

// Gives each unit of a layer a variance of 1 on the sample, and puts its zero among the rows.
void fit_to_sample(const Shape& shape, const Block& weights, const std::vector<float>& sample,
                   std::vector<float>& parameters, Random& random) {
  const std::size_t rows = sample.size() / shape.inputs;
  const std::size_t units = weights.columns;
  const std::vector<float> sums = layer_values({shape, parameters}, weights.layer, sample, false);
  std::vector<double> own(rows);
  for (std::size_t unit = 0; unit < units; ++unit) {
    for (std::size_t row = 0; row < rows; ++row) own[row] = sums[row * units + unit];
    const double deviation = moments_of(own).deviation;
    if (!(deviation > 1e-6)) continue;
    for (std::size_t i = unit; i < weights.size(); i += units)
      parameters[weights.offset + i] /= static_cast<float>(deviation);
    const double zero =
        (own[random.below(rows)] + own[random.below(rows)] + own[random.below(rows)]) / 3;
    if (shape.bias)
      parameters[weights.offset + weights.size() + unit] = static_cast<float>(-zero / deviation);
  }
}

void fit_to_data(const Shape& shape, const Inputs<float>& inputs, RowSpan rows,
                 std::vector<float>& parameters, Random& random) {
  RowList chosen(256);
  for (std::uint32_t& row : chosen) row = rows[random.below(rows.size())];
  const std::vector<float> sample = inputs.take(shape.inputs, chosen);
  for (const Block& block : blocks_of(shape)) {
    if (block.role != Role::weight) continue;
    if (block.layer + 1 < shape.layers.size()) {
      fit_to_sample(shape, block, sample, parameters, random);
    } else if (shape.layers.back().activation != Activation::relu) {  // which is flat at zero
      std::fill_n(&parameters[block.offset], block.size(), 0.0F);
    }
  }
}

// With both its scale and its weights at zero, neither has a gradient, so an input stays unused.
void mute(const Shape& shape, RowSpan inputs, std::span<float> parameters) {
  const std::size_t ranks = shape.embedding->ranks;
  const std::size_t direct = shape.inputs - shape.embedding->tables.size() - ranks;
  for (const Block& block : blocks_of(shape)) {
    if (block.role != Role::scale && (block.role != Role::weight || block.layer > 0)) continue;
    const std::size_t width = block.size() / shape.fan_in(0);
    for (const std::size_t input : inputs) {
      for (std::size_t o = 0; o <= (input < direct ? 0 : Embedding::kRankOutputs); ++o)
        std::fill_n(&parameters[block.offset + (input + o * ranks) * width], width, 0.0F);
    }
  }
}

void confine(const Shape& shape, std::span<float> parameters) {
  const auto [lows, highs] = monotone_bounds(shape);
  for (std::size_t i = 0; i < lows.size(); ++i)
    parameters[i] = std::clamp(parameters[i], lows[i], highs[i]);
}

void copy_given(std::span<float> out, const Block& block, const LayerWeights& given) {
  if (block.role == Role::bias && given.biases.empty()) return;
  const auto& rows =
      block.role == Role::weight ? given.weights : std::vector<std::vector<double>>{given.biases};
  const auto fits = [&](const std::vector<double>& row) { return row.size() == block.columns; };
  if (rows.size() != block.rows || !std::all_of(rows.begin(), rows.end(), fits)) {
    misuse("the given {} must be {} of {}.", block.name(), counted(block.rows, "row"),
           counted(block.columns, "number"));
  }
  for (std::size_t i = 0; i < block.size(); ++i) {
    out[i] = static_cast<float>(rows[i / block.columns][i % block.columns]);
    if (!std::isfinite(out[i])) misuse("the given {} must be finite.", block.name());
  }
}

void check_given(const Shape& shape, const std::vector<LayerWeights>& given) {
  if (given.size() != shape.layers.size()) {
    misuse("weights are given for {}, but the network has {} with its output.",
           counted(given.size(), "layer"), shape.layers.size());
  }
  const auto has_biases = [](const LayerWeights& layer) { return !layer.biases.empty(); };
  if (!shape.bias && std::any_of(given.begin(), given.end(), has_biases))
    misuse("biases are given, but {} is off.", option("bias"));
}

void start_blends(std::span<float> values, Activation activation) {
  std::ranges::fill(values, activation == Activation::prelu ? 1 - kPreluSlope : 1);
}

}  // namespace

std::vector<float> initial_parameters(const Fit& fit, const Fold& fold, Random random) {
  const auto& [shape, settings] = std::tie(fit.shape, fit.settings);
  std::vector<float> parameters(parameter_count(shape));
  for (const Block& block : blocks_of(shape)) {
    const std::span<float> values = block.in(std::span(parameters));
    const Activation activation = shape.layers[block.layer].activation;
    if (!block.is_dense()) draw_embedding(values, block.role, settings.embedding_frequency, random);
    if (block.role == Role::table) clear_spare_codes(values, *shape.embedding);
    if (block.role == Role::blend) start_blends(values, activation);
    if (block.role == Role::weight)
      draw_weights(values, block, settings.init, facts_of(activation).gain, random);
  }
  if (!fit.muted.empty()) mute(shape, fit.muted, parameters);
  confine(shape, parameters);  // fitting to the data keeps the signs
  if (settings.init == Init::data)
    fit_to_data(shape, fit.data->examples(fold.view).inputs, fold.training, parameters, random);
  return parameters;
}

std::vector<float> given_parameters(const Shape& shape, const std::vector<LayerWeights>& given) {
  check_given(shape, given);
  std::vector<float> parameters(parameter_count(shape));
  for (const Block& block : blocks_of(shape)) {
    const std::span<float> values = block.in(std::span(parameters));
    if (block.role == Role::blend) start_blends(values, shape.layers[block.layer].activation);
    if (block.role != Role::blend) copy_given(values, block, given[block.layer]);
  }
  confine(shape, parameters);
  return parameters;
}

std::vector<LayerWeights> read_weights(const std::filesystem::path& path) {
  try {
    const Json document = Json::parse(read_file(path, limits::kModelBytes));
    std::vector<LayerWeights> layers;
    for (const Json& entry : document) {
      LayerWeights& layer = layers.emplace_back();
      entry.at("weights").get_to(layer.weights);
      if (entry.contains("biases")) entry.at("biases").get_to(layer.biases);
    }
    if (layers.empty()) fail("{} holds no layers.", printable(path.string()));
    return layers;
  } catch (const Json::exception& error) {
    fail(
        R"({} must be a JSON list of layers, like [{{"weights": [[0.3], [0.2]], "biases": [0]}}]: {})",
        printable(path.string()), printable(error.what()));
  }
}

}  // namespace saltus
