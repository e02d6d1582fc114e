// Which character separates a file's fields.
#pragma once

#include <string>
#include <vector>

#include "saltus/table.h"
#include "source/line.h"

namespace saltus {

struct Sample {
  char separator = ',';
  std::vector<Line> lines;  // none is blank
  bool is_cut_short = false;
  std::size_t width = 1;  // the commonest number of cells
};

/// The first lines of `text`, split by the separator that the options or a `sep=` line give, or
/// else by the one that splits them most evenly.
Sample split_sample(const std::string& name, const std::string& text, std::size_t first_line,
                    const ReadOptions& options);

}  // namespace saltus
