// The rows of a large table that are not in its sample.
#pragma once

#include <functional>
#include <memory>

#include "features/derived.h"
#include "train/row_store.h"
#include "train/runner.h"

namespace saltus {

/// A source or a table, which can be read again and again.
struct WholeTable {
  Extent extent;
  std::function<Table(RowSpan)> take;
  /// Passes on each chunk, with at least the schema's columns.
  std::function<void(const Schema&, const std::function<void(const Table&)>&)> read;
};

struct OtherRows {
  /// Calls `use(chunk, rows, first)` with each chunk, those of its rows that are not sampled, and
  /// the position of its first row in the whole.
  void read(const Schema& schema,
            const std::function<void(Binding&, RowSpan, std::size_t)>& use) const;
  std::size_t count() const { return whole.extent.rows - sampled.size(); }

  WholeTable whole;
  RowList sampled{};
  std::size_t with_target = 0;
};

/// The schema, with every other column ignored.
Schema only_targets_and(const ColumnList& columns, Schema schema);

/// Which of CrossFit's inner folds a row is in, by its position in the whole table.
inline std::size_t inner_fold_of(std::size_t row) {
  return Random(row).below(CrossFit::kInnerFolds);
}

/// The inputs of a category's group, for the other rows. As with the sample's, each row's own inner
/// fold is left out of them.
struct OtherInputs {
  std::size_t column, first, width;  // the category, and its group's place among the inputs
  std::vector<float> values;         // [codes, inner folds, width]
};

/// The rows that have a target, of which there must be some, as the model encodes them.
std::shared_ptr<const RowStore> store_rows(const OtherRows& rows, ModelData& model,
                                           std::span<const OtherInputs> groups,
                                           const TrainOptions& given, Runner& runner);

}  // namespace saltus
