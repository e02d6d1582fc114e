// What the rest of Saltus knows of each activation. The arithmetic is in cpu/activation-inl.h.
#pragma once

#include <string_view>

#include "saltus/choices.h"

namespace saltus {

struct ActivationFacts {
  std::string_view formula;
  std::string_view derivative;
  std::string_view range;
  /// Suited starting weights have a variance of gain / fan_in; 0 asks for Glorot's.
  double gain;
};

const ActivationFacts& facts_of(Activation activation);

}  // namespace saltus
