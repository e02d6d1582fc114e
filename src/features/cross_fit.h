// A feature that uses the target must never encode a row by that row's own target, nor let a
// network's held-out rows into what the network trains on. So it is fitted on several subsets of
// the rows. For each set of held-out rows, or view, those rows get the fit on all the others, and
// the others get a fit that also leaves out their own inner fold.
#pragma once

#include <map>

#include "features/feature.h"

namespace saltus {

class CrossFit {
 public:
  static constexpr std::size_t kInnerFolds = 5;
  static constexpr int kUnused = -1;

  /// `inner` has each row's inner fold, or kUnused if nothing is to be learned from it. No row is
  /// in two views. `signals` is [rows, width].
  CrossFit(const std::vector<int>& inner, std::span<const RowList> views,
           std::vector<float> signals);

  std::size_t rows() const { return parts_.size(); }
  std::size_t views() const { return subset_of_.size(); }
  /// What features predict: a few of the network's outputs' targets, standardised.
  std::size_t width() const { return signals_.size() / rows(); }
  const float* signals(std::size_t row) const { return &signals_[row * width()]; }

  /// The rows fall into parts, and each subset is some of the parts. Subset 0 has every used row.
  std::size_t parts() const { return subsets_[0].size(); }
  std::size_t part(std::size_t row) const { return parts_[row]; }
  std::size_t subsets() const { return subsets_.size(); }
  bool has(std::size_t subset, std::size_t part) const { return subsets_[subset][part]; }
  /// The subset whose fit encodes the row in this view.
  std::size_t subset(std::size_t view, std::size_t row) const {
    return subset_of_[view][part(row)];
  }
  /// The share of the used rows that a subset has.
  float share(std::size_t subset) const { return shares_[subset]; }

 private:
  std::vector<float> signals_;
  std::vector<std::uint32_t> parts_;
  std::vector<std::vector<bool>> subsets_;
  std::vector<float> shares_;
  std::vector<std::vector<std::size_t>> subset_of_;  // [view][part]
};

/// A feature as fitted on every used row. If it uses the target, `inputs` has its direct inputs for
/// training, as [views, rows, inputs].
struct Derived {
  std::shared_ptr<Feature> feature;
  std::vector<float> inputs{};
  std::vector<float> other_inputs{};  // as OtherInputs::values, if it has a tally
};

}  // namespace saltus
