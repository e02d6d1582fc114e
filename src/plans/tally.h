// A sample has too few rows of each of a column's many categories. So the other rows' signals are
// summed by category, and count in that column's group.
#pragma once

#include <map>
#include <unordered_map>

#include "plans/signals.h"

namespace saltus {

class Tally {
 public:
  /// It takes no new category past the `most`th.
  Tally(std::size_t signals, std::size_t most) : width_(signals + 1), most_(most) {}

  /// `signals` is [rows of the chunk, signals], and the chunk begins at row `first` of the whole.
  void add(const Column& chunk, RowSpan rows, std::size_t first, std::span<const float> signals);

  /// The categories that two rows or more have.
  std::vector<std::string> repeated() const;
  /// As fit_group takes it, by the codes of these categories. Missing and unknown have no sums.
  std::vector<float> by_code(const std::vector<std::string>& categories) const;

 private:
  std::size_t entry_size() const { return CrossFit::kInnerFolds * width_; }

  std::size_t width_, most_;
  std::unordered_map<std::string, std::uint32_t> entries_;
  std::vector<float> sums_;  // [entries, inner folds, width]
};

/// For those of the `columns` that need one, if the problem has other rows. The signals are less
/// their `centres`, as the sample's are.
std::map<std::size_t, Tally> tally_others(const Problem& problem, const Table& sample,
                                          const ColumnList& columns,
                                          std::span<const Signal> signals,
                                          std::span<const float> centres,
                                          const TrainOptions& given);

}  // namespace saltus
