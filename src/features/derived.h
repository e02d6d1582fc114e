// The kinds of feature that are derived from columns. Each is defined in a file of this folder.
#pragma once

#include "base/workers.h"
#include "features/cross_fit.h"

namespace saltus {

using ColumnList = std::vector<std::size_t>;  // positions in the schema

/// As op::Arithmetic.
inline double calculate(double left, char sign, double right) {
  const double result = sign == '-' ? left - right : sign == '/' ? left / right : left * right;
  return std::isfinite(result) ? result : NAN;
}
Derived fit_arithmetic(const RowBlock& table, const ColumnList& columns, char sign, RowSpan rows,
                       const FeatureSettings& settings);

/// The key of a row's values in some columns, as in op::FindGroup.
double group_key(const RowBlock& table, const ColumnList& columns, std::size_t row);
/// For a group of one category, `tally` may have the sums of rows outside the table, as [codes,
/// inner folds, signals + 1]. The last of each is the count.
Derived fit_group(const RowBlock& table, const ColumnList& columns, const CrossFit& cross,
                  std::span<const float> tally);

/// Whether a category's values are mostly different phrases, or lists.
bool looks_like_text(const Column& column);
/// With no terms, so that its only input is the text's length.
std::shared_ptr<Feature> text_length(std::size_t position);
Derived fit_text(const Column& column, std::size_t position, const CrossFit& cross,
                 Workers& workers);

}  // namespace saltus
