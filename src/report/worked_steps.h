// A backward pass as formulas with their numbers filled in.
#pragma once

#include "saltus/lab.h"

namespace saltus {

struct WorkedStep {
  std::string title;
  std::string rule;
  std::size_t layer = 0;
  std::vector<std::string> lines{};  // for the first few units or weights
};

/// Forward through the layers, the loss, back through them, and then each one's weights.
std::vector<WorkedStep> worked_steps(const BackwardPass& pass);

}  // namespace saltus
