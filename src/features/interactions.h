// Finding the combinations of columns that explain what a model has missed.
#pragma once

#include "features/derived.h"

namespace saltus {

/// A model's errors on some rows, centred, in units of the signals.
struct Residuals {
  RowList rows;
  std::vector<float> values;  // [rows, signals]

  std::size_t width() const { return values.size() / rows.size(); }
};

struct Interaction {
  ColumnList columns;
  char sign = 0;  // as in op::Arithmetic; 0 for a group
};

/// Of the `inputs` columns, the best first. Chance alone seldom gives any.
std::vector<Interaction> find_interactions(const RowBlock& table, const ColumnList& inputs,
                                           Residuals residuals, Workers& workers);

}  // namespace saltus
