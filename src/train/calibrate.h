// Temperature scaling: one factor on the output layer, so that probabilities match frequencies.
#pragma once

#include "train/fit.h"

namespace saltus {

/// Fits the factor to the members' validation rows, and multiplies it into their kept parameters.
/// Returns the factor.
double calibrate(const Fit& fit, std::span<MemberState> members, Workers& workers);

}  // namespace saltus
