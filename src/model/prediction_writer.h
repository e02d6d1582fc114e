// Predictions, and the input cells kept beside them, as CSV or JSON in which text stays text.
#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "saltus/model.h"

namespace saltus {

/// With the output's columns for a source with these `inputs`, but no rows.
PredictedRows output_columns(const Model& model, const Names& inputs,
                             const PredictOptions& options);

class PredictionWriter {
 public:
  /// With `raw`, cells that a spreadsheet would run are left as they are.
  PredictionWriter(const Model& model, const std::filesystem::path& output,
                   const PredictOptions& options, bool raw);

  void write(const PredictedRows& rows);
  void finish();

 private:
  void begin(const Names& names);
  std::string cell(std::string_view text) const;
  void add(std::string_view cell);
  void add(double number);

  OutputFile file_;
  bool json_;
  bool raw_;
  bool terminal_;
  std::vector<std::vector<std::string>> labels_;  // as cells
  std::vector<std::string> openings_;             // what comes before each column's cell
  std::size_t column_ = 0;
  std::size_t rows_ = 0;
  std::string text_;
};

}  // namespace saltus
