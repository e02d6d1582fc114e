// What the rest of Saltus knows of each activation. The arithmetic is in formulas/.
#pragma once

#include "saltus/choices.h"

namespace saltus {

/// PReLU's slope below zero, before training.
constexpr double kPreluSlope = 0.25;

/// Whether a function goes flat on one side, on both, or on neither.
enum class Flatness { none, dies, saturates };

struct ActivationFacts {
  const char* formula = "";
  const char* derivative = "";
  const char* range = "all numbers";
  const char* flat = "Never flat.";
  const char* use = "";
  double gain = 2;  // suited weights have a variance of gain / fan_in; 0 asks for Glorot's
  Flatness flatness = Flatness::none;
  double steepest = 1;
  bool suits_output = false;
};

const ActivationFacts& facts_of(Activation activation);

}  // namespace saltus
