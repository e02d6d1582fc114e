// The part that each column plays, the task, the usable rows, and the settings that suit them.
#pragma once

#include <optional>
#include <vector>

#include "train/design.h"
#include "train/folds.h"

namespace saltus {

/// What is known of the whole, if a table is only a sample.
struct Sampled {
  std::size_t other_rows = 0;  // with a target
  bool may_lack_classes = false;
};

struct Roles {
  /// `classes` are labels that the table may lack.
  Roles(const Table& table, const TrainOptions& given, const Names& classes = {},
        Sampled sampled = {});

  /// It also counts the rows that are copies.
  Splitting splitting(const Table& table, Stream stream);
  /// Some rows of a column of row numbers no longer look like one. So before a table is split,
  /// this marks such columns as ignored.
  Table without_identifiers(Table table) const;

  Settings settings;
  Schema schema;
  Target target;
  std::vector<std::size_t> candidates;  // the columns that may be inputs, in the network's order
  std::optional<std::size_t> group;
  std::optional<std::size_t> time;  // if the table is a series; `rows` are then in its order
  Labels labels;
  RowList rows;                   // those with a target
  std::vector<double> exposures;  // as from read_exposures
  std::size_t copies = 0;
};

}  // namespace saltus
