// One of the first lines of a file, as the layout is judged from it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "source/splitter.h"

namespace saltus {

/// A record that owns its cells, which are trimmed.
struct Line {
  explicit Line(const Record& record);

  std::size_t filled() const;
  /// The cells up to the last that is filled.
  std::size_t used() const;
  bool is_comment() const { return !starts_quoted && cells[0].starts_with('#'); }

  std::vector<std::string> cells;
  std::size_t number;
  bool starts_quoted;
};

/// A number or a date, in any form.
bool is_value(const std::string& cell);

}  // namespace saltus
