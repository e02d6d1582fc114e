// Tables and figures for a person at a terminal.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace saltus {

using Row = std::vector<std::string>;

/// Breaks lines at spaces, and starts each later one with `indent`.
std::string wrap(const std::string& text, std::size_t width = 96, const std::string& indent = "");
/// Aligns printable cells in columns. `right` has an 'r' for each that is set to the right.
std::string aligned(const std::vector<Row>& rows, const std::string& right = "");
/// Four significant digits, or a dash for nothing.
std::string figure(std::optional<double> value);

}  // namespace saltus
