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
  struct Group {
    explicit Group(const ModelData& model) : scorer(model) {}
    Scorer scorer;
    std::map<std::string, std::size_t> spellings;  // and the rows of each
  };

  const ModelData& model_;
  const PredictOptions& options_;
  Scorer scorer_;
  std::map<std::string, Group> groups_;  // by category_key
  InputWarnings warnings_;
};

}  // namespace saltus
