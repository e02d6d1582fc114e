#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "saltus/model.h"

namespace saltus {

/// Predicts one row at a time with no allocation, exactly as Model::predict does. It holds its own
/// scratch memory, so each thread needs one.
class RowPredictor {
 public:
  explicit RowPredictor(const Model& model);
  ~RowPredictor();
  RowPredictor(RowPredictor&&) noexcept;
  RowPredictor& operator=(RowPredictor&&) noexcept;

  /// The cell for a category of the feature at a position in Model::features. This one allocates.
  double code(std::size_t feature, const std::string& category) const;

  /// Takes a cell for each of Model::features: a number, a date in seconds since 1970, or a code.
  /// NaN is missing. The result has one row and no warnings, and lasts until the next call.
  const Predictions& predict(std::span<const double> cells);

  /// Whether the last row had an unknown category, or a number far outside the training range.
  bool was_surprised() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace saltus
