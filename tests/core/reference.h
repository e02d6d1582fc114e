// A slow network in double precision, written from the textbook, to test the engine against.
#pragma once

#include <span>
#include <vector>

#include "engine.h"

namespace saltus::reference {

double activate(Activation activation, double x, double leaky_slope);
/// One row's outputs.
std::vector<double> forward(const Shape& shape, std::span<const double> parameters,
                            std::span<const double> input);
/// One row's loss; `target` is as in Examples.
double loss(const Shape& shape, const Objective& objective, std::span<const double> outputs,
            std::span<const double> target);

}  // namespace saltus::reference
