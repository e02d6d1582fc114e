// Dividing rows between training and validation.
#pragma once

#include <cstddef>
#include <vector>

#include "base/random.h"
#include "base/rows.h"
#include "saltus/choices.h"

namespace saltus {

/// Both lists are in the table's order.
struct Fold {
  /// The rows on which a network of this fold is scored: the validation rows, or else the training
  /// rows, and only some of them if they would have too many outputs to hold.
  RowList scored_rows(std::size_t outputs) const {
    return thinned(validation.empty() ? training : validation,
                   std::max<std::size_t>(2'000'000 / outputs, 2000));
  }
  RowList training;
  RowList validation;
  std::size_t member = 0;  // of the ensemble, which decides its random numbers
  std::size_t view = 0;    // of the Dataset
};

struct Splitting {
  Split split = Split::stratified;
  RowList rows{};
  /// For each row of the table: its class when stratified, or its group when grouped.
  std::vector<std::uint32_t> keys{};
  Random random{0};
  /// Empty, or for each row of the table the first row of which it is a copy, which may be itself.
  /// No validation row then has a copy among the training rows.
  RowList originals{};
};

/// A stratified split puts every class of two rows or more on both sides.
Fold hold_out(const Splitting& splitting, double share);
bool can_fold(const Splitting& splitting, std::size_t count);
/// Each row is validated once, unless it is alone in its class; but ordered folds train on the past
/// alone, so their first rows never are.
std::vector<Fold> make_folds(const Splitting& splitting, std::size_t count);

}  // namespace saltus
