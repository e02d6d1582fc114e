// The loss of outputs that have already been computed, such as an ensemble's mean.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "model/dataset.h"

namespace saltus {

/// A sum of -weight × log(probability).
class LogLoss {
 public:
  void add(double probability, double weight = 1) {
    // A float cannot tell a probability this near 1 from 1, so the other side has the same floor.
    const double floored = std::max<double>(probability, std::numeric_limits<float>::epsilon());
    if (weight != 1) {
      total_ -= weight * std::log(floored);
    } else if ((product_ *= floored) < 1e-290) {  // one logarithm serves many rows
      total_ -= std::log(std::exchange(product_, 1));
    }
  }
  double total() const { return total_ - std::log(product_); }

 private:
  double total_ = 0;
  double product_ = 1;
};

/// The weighted sum over `rows`, which need no inputs, of the log loss or a regression's own loss.
double total_loss(const ModelData& model, const Dataset& rows, std::vector<float> outputs);

}  // namespace saltus
