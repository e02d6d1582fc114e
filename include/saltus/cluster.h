// Running a search's fits on other machines. Everything that travels is bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace saltus {

/// Fits that may run in any order, and at the same time. Any thread may call these functions.
class FitQueue {
 public:
  virtual ~FitQueue() = default;
  /// The encoded table and its folds, which are the same for all the queues of one search.
  virtual std::string rows() = 0;
  /// Call it whenever a worker is free, until it gives nothing.
  virtual std::optional<std::string> next() = 0;
  /// Takes the result of `run_fit`.
  virtual void deliver(std::string_view result) = 0;
};

/// Trains on one thread the fit that `bytes` describes.
std::string run_fit(std::string_view rows, std::string_view bytes);

}  // namespace saltus
