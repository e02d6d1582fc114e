#pragma once

#include "saltus/error.h"
#include "saltus/table.h"

namespace saltus {

/// Tells the caller how many rows have been read, and throws if it wants no more.
inline void report_rows(const ReadOptions& options, std::size_t rows) {
  if (options.interrupted && options.interrupted()) throw Interrupted();
  if (options.on_rows) options.on_rows(rows);
}

}  // namespace saltus
