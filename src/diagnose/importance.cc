#include "diagnose/importance.h"

#include <numeric>

#include "base/text.h"
#include "model/column_groups.h"

namespace saltus {

std::vector<float> importance_in_outputs(const ModelData& model, const Examples<float>& examples,
                                         RowSpan rows, Workers& workers) {
  const std::vector<std::size_t> columns = model.schema.inputs();
  std::vector<RowList> inputs_of(model.schema.columns.size());
  for (std::size_t f = 0; f < model.encoder.features.size(); ++f) {
    for (const std::size_t c : model.encoder.features[f]->columns)
      append(inputs_of[c], model.encoder.inputs_of(f));
  }
  const Shape& shape = model.networks[0].shape;
  const std::size_t count =
      std::min(rows.size(), std::clamp<std::size_t>(2 * rows.size() / columns.size(), 24, 128));
  const std::vector<float> sample = examples.inputs.take(shape.inputs, rows.first(count));
  const auto predictor = make_predictor<float>(shape, model.networks[0].parameters);
  std::vector<std::unique_ptr<Predictor<float>::Scratch>> scratch(workers.threads());
  const auto outputs_without = [&](std::size_t first, std::size_t end, std::size_t thread) {
    std::vector<float> inputs = sample;
    for (std::size_t r = 0; r < count; ++r) {
      for (std::size_t c = first; c < end; ++c) {
        for (const std::size_t i : inputs_of[columns[c]])
          inputs[r * shape.inputs + i] = sample[(r + 1) % count * shape.inputs + i];
      }
    }
    if (!scratch[thread]) scratch[thread] = predictor->scratch(count);
    std::vector<float> outputs(count * shape.outputs());
    predictor->forward({inputs.data()}, 0, count, shape.layers.size() - 1, outputs.data(),
                       *scratch[thread]);
    return outputs;
  };
  const std::vector<float> whole = outputs_without(0, 0, 0);
  const auto distance = [&](auto... arguments) {
    const double total =
        std::inner_product(whole.begin(), whole.end(), outputs_without(arguments...).begin(), 0.0,
                           std::plus(), [](float a, float b) { return std::abs(a - b); });
    return std::isfinite(total) ? total : 0;
  };
  const std::vector<ColumnGroup> groups = group_columns(columns.size(), workers, distance);
  double total = 1e-300;
  for (const ColumnGroup& group : groups) total += group.effect;
  std::vector<float> shares(columns.size());
  for (const ColumnGroup& group : groups)
    std::fill(shares.begin() + group.first, shares.begin() + group.end,
              group.effect_of_each() / total);
  return shares;
}

}  // namespace saltus
