// How a file is laid out, found from its first lines: the separator, and where the header is.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "saltus/table.h"
#include "source/line.h"

namespace saltus {

struct FileLayout {
  char separator = ',';
  std::size_t width = 0;
  std::vector<std::string> header;  // as written; empty if there is none
  bool has_row_names = false;       // as R writes them, with no cell in the header
  std::vector<Line> titles;         // what stands above the table
  std::size_t first_data_line = 0;
};

/// `text` is whole lines, from `first_line` of the file called `name`.
FileLayout find_layout(const std::string& name, const std::string& text, std::size_t first_line,
                       const ReadOptions& options);

}  // namespace saltus
