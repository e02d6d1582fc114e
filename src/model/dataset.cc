#include "model/dataset.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/pages.h"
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
  const Column& given = table.columns[*index];
  const Column column = given.kind == Kind::number ? given : as_kind(given, Kind::number);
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
            "--class-weight takes 'balanced', or LABEL=WEIGHT with a weight of 0 or more and a "
            "label from {}; not {}.",
            quote_some(labels), quote(rest));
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

void apply_class_weights(const Target& target, const Truth& truth, RowSpan rows,
                         const Names& option, std::vector<double>& weights) {
  const auto label = [&](std::uint32_t row) { return static_cast<std::size_t>(truth[row]); };
  std::vector<double> factors(target.classes());
  if (option == Names("balanced")) {
    for (const std::uint32_t row : rows) factors[label(row)] += weights[row];
    for (double& factor : factors) factor = factor > 0 ? 1 / factor : 0;
  } else {
    factors = listed_class_weights(target.columns[0].labels, option);
  }
  for (const std::uint32_t row : rows) weights[row] *= factors[label(row)];
}

// Each row's sample weight times its class weight, with a mean of 1 over `rows`; or nothing.
std::vector<float> row_weights(const Table& table, const Target& target, const Truth& truth,
                               RowSpan rows, const TrainOptions& settings) {
  if (settings.sample_weight.empty() && settings.class_weight.empty()) return {};
  std::vector<double> weights = sample_weights(table, rows, settings.sample_weight);
  if (!settings.class_weight.empty())
    apply_class_weights(target, truth, rows, settings.class_weight, weights);
  double mean = 0;
  for (const std::uint32_t row : rows) mean += weights[row] / static_cast<double>(rows.size());
  if (mean == 0)
    fail("{}: all the rows' weights are zero. Give some row a weight above 0.", table.origin.name);
  std::vector<float> scaled(table.rows);
  for (const std::uint32_t row : rows) scaled[row] = static_cast<float>(weights[row] / mean);
  return scaled;
}

}  // namespace

void check_truth(const Target& target, const Truth& truth, Binding& binding,
                 const TrainOptions& settings) {
  if (!target.has_classes() && settings.loss != Loss::poisson) return;
  const auto found =
      std::find_if(truth.begin(), truth.end(), [](double value) { return value < 0; });
  if (found == truth.end()) return;
  const std::size_t row = (found - truth.begin()) / target.columns.size();
  const TargetColumn& entry = target.columns[(found - truth.begin()) % target.columns.size()];
  const Column& column = binding.column(entry.column);
  const std::string place = place_of(binding.table(), row);
  if (target.has_classes()) {
    fail(
        "{}: column {} has the class {}, which is not one of {}. Remove the row, or train anew "
        "with that class.",
        place, quote(column.name), quote(column.categories[column.codes[row]]),
        quote_some(entry.labels));
  }
  fail(
      "{}: column {} holds {}, but the Poisson loss needs counts of 0 or more. Fix the cell, or "
      "pass --loss squared.",
      place, quote(column.name), *found);
}

RowList Dataset::append(const ModelData& model, const Table& table, Workers& workers) {
  Binding binding(model.schema, table);
  Truth more = read_truth(model.target, binding);
  check_truth(model.target, more, binding, model.options);
  RowList usable = rows_with_truth(model.target, more);
  if (usable.empty()) fail("{} has no row with a target.", table.origin.name);
  extend(weights, row_weights(table, model.target, more, usable, model.options));
  extend(targets, encode_truth(model.target, more));
  extend(truth, std::move(more));
  const std::size_t width = model.encoder.width();
  reserve_large(inputs, (rows + table.rows) * width);
  inputs.resize((rows + table.rows) * width);
  BoundEncoder(model.encoder, binding).encode_all(&inputs[rows * width], workers);
  for (std::uint32_t& row : usable) row += rows;
  rows += table.rows;
  return usable;
}

}  // namespace saltus
