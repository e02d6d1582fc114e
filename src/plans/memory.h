// How the memory that training may use is shared out.
#pragma once

#include "saltus/options.h"

namespace saltus {

/// In bytes. Together they leave room for the networks and for reading.
struct MemoryShares {
  /// Throws a UsageError if the options' `memory` is not a size, or is too small.
  explicit MemoryShares(const TrainOptions& given);

  std::size_t table;    // the rows that are held as a table, and all that is made of them
  std::size_t store;    // the other rows, encoded
  std::size_t tallies;  // the sums of those rows by category
};

}  // namespace saltus
