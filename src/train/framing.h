// What a table is being asked: the part that each column plays, the task, and the usable rows.
#pragma once

#include <optional>
#include <vector>

#include "encode/target.h"
#include "train/folds.h"

namespace saltus {

/// Streams of random numbers, all forked from the seed.
enum class Stream : std::uint64_t { split, members, cross_validation, trials };
inline Random random_for(const TrainOptions& options, Stream stream) {
  return Random(options.seed).fork(static_cast<std::uint64_t>(stream));
}

struct Framing {
  Framing(const Table& table, const TrainOptions& given, const Names& classes = {});

  Splitting splitting(const Table& table, Stream stream) const;

  TrainOptions settings;  // with the recipe's values
  Schema schema;
  Target target;
  std::vector<std::size_t> candidates;  // the columns that may be inputs
  std::optional<std::size_t> group;
  Truth truth;
  RowList rows;  // those with a target
};

/// A part of a column of row numbers no longer looks like one, so they are found on the whole.
Table without_identifiers(Table table, const std::vector<std::size_t>& candidates);

}  // namespace saltus
