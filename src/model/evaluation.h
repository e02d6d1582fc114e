// Scores tables in turn, as if they were one, and each group of their rows.
#pragma once

#include <map>

#include "model/scorer.h"

namespace saltus {

class Evaluation {
 public:
  Evaluation(const ModelData& model, const PredictOptions& options);

  /// The position among `names` of the column that gives the groups, if there is one.
  std::vector<std::size_t> group_column(const std::vector<std::string>& names) const;
  /// `groups` is empty, or has that column's cell for each row.
  void add(const Table& table, std::span<const std::string> groups);
  Scores finish();

 private:
  const ModelData& model_;
  const PredictOptions& options_;
  Scorer scorer_;
  std::map<std::string, Scorer> groups_;
  InputWarnings warnings_;
};

}  // namespace saltus
