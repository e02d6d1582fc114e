// A table of one row, bound to the encoder once, whose cells are then overwritten.
#include "saltus/row_predictor.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "model/ensemble.h"
#include "table/lookup.h"

namespace saltus {
namespace {

Table row_of(const Schema& schema, const std::vector<double>& numbers) {
  Table table = empty_inputs(schema);
  table.rows = 1;
  table.origin.name = "the row";
  for (std::size_t c = 0; c < numbers.size(); ++c) {
    if (table.columns[c].kind == Kind::category) table.columns[c].codes = {kMissingCode};
    if (table.columns[c].kind != Kind::category) table.columns[c].numbers = {&numbers[c], 1, 0};
  }
  return table;
}

}  // namespace

struct RowPredictor::Parts {
  Model model;
  const ModelData& data = model.data();
  CellRules rules{data.schema.reading};
  std::vector<double> numbers = std::vector<double>(data.schema.inputs().size(), NAN);
  Table table = row_of(data.schema, numbers);
  Binding binding{data.schema, table};
  BoundEncoder encoder{data.encoder, binding};
  BlockPredictor runner{data, data.predictors, 1};
  Predictions result = blank_predictions(data.target, 1);
};

RowPredictor::RowPredictor(const Model& model) : parts_(new Parts{model}) {
  for (const SchemaColumn& column : model.data().schema.columns) {
    if (column.is_text)
      misuse(
          "the model reads the words of {}, which a code cannot give. Use Model::predict, or train "
          "with {}.",
          quote(column.name), option("category", shell_word(column.name)));
  }
}
RowPredictor::~RowPredictor() = default;
RowPredictor::RowPredictor(RowPredictor&&) noexcept = default;
RowPredictor& RowPredictor::operator=(RowPredictor&&) noexcept = default;

double RowPredictor::code(std::size_t feature, const std::string& category) const {
  const std::vector<Column>& columns = parts_->table.columns;
  if (feature >= columns.size() || columns[feature].kind != Kind::category)
    misuse("feature {} is not a category.", feature);
  const std::vector<std::string>& known = columns[feature].categories;
  const std::string text = parts_->rules.clean(category, 1);
  const std::int32_t code = match_categories({text}, known, parts_->rules)[0];
  return code == kMissingCode ? NAN : code < 0 ? static_cast<double>(known.size() - 1) : code;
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
    } else if (column.kind == Kind::number && p.rules.is_missing(cell)) {
      p.numbers[f] = NAN;
    }
  }
  std::ranges::fill(p.runner.warnings.counts, 0);
  p.runner.predict(p.encoder, 0, 1, p.data.target.threshold, p.result);
  return p.result;
}

bool RowPredictor::was_surprised() const {
  return std::ranges::any_of(parts_->runner.warnings.counts,
                             [](std::size_t count) { return count > 0; });
}

}  // namespace saltus
