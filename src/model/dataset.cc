#include "model/dataset.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/pages.h"
#include "table/cast.h"
#include "table/cells.h"
#include "table/lookup.h"

namespace saltus {
namespace {

template <class T>
void extend(std::vector<T>& items, std::vector<T> more) {
  if (items.empty()) {
    items = std::move(more);
  } else {
    items.insert(items.end(), more.begin(), more.end());
  }
}

std::vector<double> sample_weights(const Table& table, RowSpan rows, const std::string& name) {
  std::vector<double> weights(table.rows, 1);
  const auto index = name.empty() ? std::nullopt : match_names({name}, names_in(table.columns))[0];
  if (!index) return weights;  // a validation table need not have them
  const Column column = cast(table.columns[*index], Kind::number);
  for (const std::uint32_t row : rows) {
    weights[row] = column.numbers[row];
    if (!(weights[row] >= 0) || std::isinf(weights[row])) {
      fail("{}: the weight in column {} is {}. Each row needs a weight of 0 or more.",
           place_of(table, row), quote(name),
           std::isnan(weights[row]) ? "missing" : fmt::format("{}", weights[row]));
    }
  }
  return weights;
}

// "a=2,b=3" is two items, but "Oslo, Norway=2" is one.
std::vector<double> listed_class_weights(const std::vector<std::string>& labels,
                                         const Names& items) {
  std::vector<double> weights(labels.size(), 1);
  for (std::string_view rest : items) {
    for (std::size_t from = 0; !rest.empty();) {
      const std::size_t equals = rest.find('=', from);
      if (equals == std::string_view::npos) {
        misuse(
            "{} takes 'balanced', or LABEL=WEIGHT with a weight of 0 or more and a label from {}; "
            "not {}.",
            option("class_weight"), quote_some(labels), quote(rest));
      }
      const std::size_t end = std::min(rest.find(',', equals), rest.size());
      const auto weight = parse_number(trimmed(rest.substr(equals + 1, end - equals - 1)), '.');
      const std::int32_t label =
          match_categories({std::string(trimmed(rest.substr(0, equals)))}, labels)[0];
      from = equals + 1;
      if (label < 0 || !weight || *weight < 0) continue;
      weights[label] = *weight;
      rest.remove_prefix(std::min(end + 1, rest.size()));
      from = 0;
    }
  }
  return weights;
}

// A class that the rows lack counts as the rarest of those that they have.
std::vector<double> balanced_weights(std::size_t classes, const Labels& labels, RowSpan rows,
                                     const std::vector<double>& weights) {
  std::vector<double> factors(classes);
  for (const std::uint32_t row : rows)
    factors[static_cast<std::size_t>(labels[row])] += weights[row];
  for (double& factor : factors) factor = factor > 0 ? 1 / factor : 0;
  std::ranges::replace(factors, 0.0, std::ranges::max(factors));
  return factors;
}

std::vector<double> class_weights(const ModelData& model, const Labels& labels, RowSpan rows,
                                  const std::vector<double>& weights) {
  const Names& given = model.settings.class_weight;
  return given == Names("balanced")
             ? balanced_weights(model.target.classes(), labels, rows, weights)
             : listed_class_weights(model.target.columns[0].labels, given);
}

// Nothing if they are all 1.
std::vector<float> row_weights(const Table& table, const ModelData& model, const Dataset& data,
                               RowSpan rows, Weighting& weighting) {
  const Names by_class =
      model.target.decision_weights.empty() ? model.settings.class_weight : Names();
  if (model.settings.sample_weight.empty() && by_class.empty() && data.exposures.empty()) {
    weighting.scale = 1;
    return {};
  }
  std::vector<double> weights = sample_weights(table, rows, model.settings.sample_weight);
  if (!by_class.empty() && weighting.classes.empty())
    weighting.classes = class_weights(model, data.labels, rows, weights);
  double mean = 0;
  for (const std::uint32_t row : rows) {
    if (!by_class.empty())
      weights[row] *= weighting.classes[static_cast<std::size_t>(data.labels[row])];
    if (!data.exposures.empty()) weights[row] *= data.exposures[row];
    mean += weights[row] / static_cast<double>(rows.size());
  }
  if (weighting.scale == 0 && mean == 0)
    fail("{}: all the rows' weights are zero. Give some row a weight above 0.", table.origin.name);
  if (weighting.scale == 0) weighting.scale = 1 / mean;
  std::vector<float> scaled(table.rows);
  for (const std::uint32_t row : rows)
    scaled[row] = static_cast<float>(weights[row] * weighting.scale);
  return scaled;
}

void check_exposed(const Table& table, const Dataset& data, RowSpan rows) {
  if (data.exposures.empty()) return;
  const std::size_t width = data.labels.size() / data.rows;
  for (const std::size_t row : rows) {
    for (const double label : std::span(data.labels).subspan(row * width, width)) {
      if (data.exposures[row] == 0 && std::abs(label) > 0)
        fail("{}: the target is {}, but the exposure is 0. Fix the row, or remove it.",
             place_of(table, row), label);
    }
  }
}

// Labels below this are not for the loss. An unknown class is below 0.
double least_label(const Target& target, Loss loss) {
  if (loss == Loss::gamma) return std::numeric_limits<double>::min();
  return target.has_classes() || has_log_link(loss) ? 0 : -INFINITY;
}

}  // namespace

void weigh_decisions(ModelData& model, const Table& table, const Labels& labels, RowSpan rows) {
  Target& target = model.target;
  const std::vector<double>& weights = target.decision_weights =
      class_weights(model, labels, rows, sample_weights(table, rows, model.settings.sample_weight));
  if (std::ranges::max(weights) == 0)
    misuse("{} needs some class with a weight above 0.", option("class_weight"));
  if (target.task == Task::binary && !model.given.threshold)
    target.threshold = weights[1 - target.positive] / (weights[0] + weights[1]);
}

Dataset targets_in(const ModelData& model, Binding& binding, Labels labels, RowSpan rows,
                   Weighting& weighting) {
  Dataset data{.rows = binding.table().rows,
               .labels = std::move(labels),
               .exposures = read_exposures(binding, rows)};
  check_exposed(binding.table(), data, rows);
  data.targets = encode_labels(model.target, rates_of(data.labels, data.exposures));
  data.weights = row_weights(binding.table(), model, data, rows, weighting);
  return data;
}

std::vector<float> outputs_on(Device device, const Shape& shape, std::span<const float> parameters,
                              const Examples<float>& examples, RowSpan rows, Workers& workers) {
  const std::size_t height = 2 * engine_of(device).rows_at_once();
  const auto predictor = engine_of(device).predictor(shape, parameters);
  std::vector<float> outputs(rows.size() * shape.outputs());
  std::vector<std::unique_ptr<Predictor<float>::Scratch>> scratch(workers.threads());
  workers.for_each((rows.size() + height - 1) / height, [&](std::size_t block, std::size_t part) {
    const std::size_t first = block * height;
    const RowSpan some = rows.subspan(first, std::min(height, rows.size() - first));
    if (!scratch[part]) scratch[part] = predictor->scratch(some.size());
    predictor->forward({examples.inputs.take(shape.inputs, some).data()}, 0, some.size(),
                       shape.layers.size() - 1, &outputs[first * shape.outputs()], *scratch[part]);
  });
  return outputs;
}

RowList known_rows(const ModelData& model, const Labels& labels) {
  RowList rows = labelled_rows(model.target, labels);
  const double least = least_label(model.target, model.settings.loss);
  if (std::isinf(least)) return rows;
  const std::size_t width = model.target.columns.size();
  std::erase_if(rows, [&](std::size_t row) {
    return std::ranges::any_of(std::span(labels).subspan(row * width, width),
                               [&](double label) { return label < least; });
  });
  return rows;
}

void check_labels(const Target& target, const Labels& labels, Binding& binding, Loss loss) {
  const auto found = std::ranges::find_if(
      labels, [least = least_label(target, loss)](double label) { return label < least; });
  if (found == labels.end()) return;
  const std::size_t row = (found - labels.begin()) / target.columns.size();
  const TargetColumn& entry = target.columns[(found - labels.begin()) % target.columns.size()];
  const Column& column = binding.column(entry.column);
  const std::string place = place_of(binding.table(), row);
  if (target.has_classes()) {
    fail(
        "{}: column {} has the class {}, which is not one of {}. Remove the row, or train anew "
        "with that class.",
        place, quote(column.name), quote(column.categories[column.codes[row]]),
        quote_some(entry.labels));
  }
  fail("{}: column {} holds {}, but the {} loss needs {}. Fix the cell, or pass {}.", place,
       quote(column.name), *found, loss == Loss::poisson ? "Poisson" : name_of(loss),
       loss == Loss::poisson ? "counts of 0 or more"
       : loss == Loss::gamma ? "values above 0"
                             : "values of 0 or more",
       option("loss", *found == 0 ? "tweedie" : "squared"));
}

RowList Dataset::append(const ModelData& model, const Table& table, Weighting& weighting,
                        Workers& workers) {
  Binding binding(model.schema, table);
  Labels more = read_labels(model.target, binding);
  check_labels(model.target, more, binding, model.settings.loss);
  RowList usable = labelled_rows(model.target, more);
  if (usable.empty()) fail("{} has no row with a target.", table.origin.name);
  Dataset own = targets_in(model, binding, std::move(more), usable, weighting);
  extend(weights, std::move(own.weights));
  extend(targets, std::move(own.targets));
  extend(labels, std::move(own.labels));
  extend(exposures, std::move(own.exposures));
  const std::size_t width = model.encoder.width();
  reserve_large(inputs, (rows + table.rows) * width);
  inputs.resize((rows + table.rows) * width);
  BoundEncoder(model.encoder, binding).encode_rows(0, table.rows, &inputs[rows * width], workers);
  for (std::uint32_t& row : usable) row += rows;
  rows += table.rows;
  return usable;
}

}  // namespace saltus
