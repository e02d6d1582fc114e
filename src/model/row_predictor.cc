// A table of one row, bound to the encoder once, whose cells are then overwritten.
#include "saltus/row_predictor.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "model/block_runner.h"
#include "table/lookup.h"
#include "table/typing.h"

namespace saltus {
namespace {

// A category's codes are its feature's, and then one for an unknown category.
Table row_of(const ModelData& model, const std::vector<double>& numbers) {
  Table table{.rows = 1, .origin = {.name = "the row", .missing = model.schema.missing}};
  for (const Feature& feature : model.encoder.features) {
    const SchemaColumn& given = model.schema.columns[feature.column];
    Column column{.name = given.name, .kind = given.kind};
    if (feature.is_category()) {
      column.codes = {-1};
      column.categories = feature.categories;
      column.categories.emplace_back();
    } else {
      column.numbers = {&numbers[table.columns.size()], 1, 0};
    }
    table.columns.push_back(std::move(column));
  }
  return table;
}

}  // namespace

struct RowPredictor::Parts {
  Model model;
  const ModelData& data = model.data();
  std::vector<double> stand_ins = CellRules("", {.missing = data.schema.missing}).missing_numbers();
  std::vector<double> numbers = std::vector<double>(data.encoder.features.size());
  Table table = row_of(data, numbers);
  Binding binding{data.schema, table};
  BoundEncoder encoder{data.encoder, binding};
  BlockRunner runner{data, data.predictors, 1};
  Predictions result = blank_predictions(data.target, 1);
};

RowPredictor::RowPredictor(const Model& model) : parts_(new Parts{model}) {}
RowPredictor::~RowPredictor() = default;
RowPredictor::RowPredictor(RowPredictor&&) noexcept = default;
RowPredictor& RowPredictor::operator=(RowPredictor&&) noexcept = default;

double RowPredictor::code(std::size_t feature, const std::string& category) const {
  const ModelData& data = parts_->data;
  if (feature >= data.encoder.features.size() || !data.encoder.features[feature].is_category())
    misuse("feature {} is not a category.", feature);
  const Feature& own = data.encoder.features[feature];
  const Table cell{{category_column(data.schema.columns[own.column].name, {category})}};
  Binding binding(data.schema, cell);
  const Column& column = binding.column(own.column);
  if (column.codes[0] < 0) return NAN;
  const std::int32_t known = match_categories(column.categories, own.categories)[column.codes[0]];
  return known >= 0 ? known : static_cast<double>(own.categories.size());
}

const Predictions& RowPredictor::predict(std::span<const double> cells) {
  Parts& p = *parts_;
  if (cells.size() != p.numbers.size())
    misuse("the model takes {}, not {}.", counted(p.numbers.size(), "cell"), cells.size());
  for (std::size_t f = 0; f < cells.size(); ++f) {
    Column& column = p.table.columns[f];
    const double cell = p.numbers[f] = cells[f];
    if (column.kind == Kind::category) {
      const bool is_code = cell >= 0 && cell < static_cast<double>(column.categories.size()) &&
                           cell == std::floor(cell);
      if (!is_code && !std::isnan(cell))
        misuse("{} is not a code of {}. Get one from code().", cell, quote(column.name));
      column.codes[0] = is_code ? static_cast<std::int32_t>(cell) : -1;
    } else if (column.kind == Kind::number && std::ranges::count(p.stand_ins, cell) > 0) {
      p.numbers[f] = NAN;
    }
  }
  std::ranges::fill(p.runner.surprises.counts, 0);
  p.runner.predict(p.encoder, 0, 1, p.data.target.threshold, p.result);
  return p.result;
}

bool RowPredictor::was_surprised() const {
  return std::ranges::any_of(parts_->runner.surprises.counts,
                             [](std::size_t count) { return count > 0; });
}

}  // namespace saltus
