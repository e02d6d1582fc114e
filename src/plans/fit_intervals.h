// Fits a regression's intervals to the residuals of its held-out rows.
#pragma once

#include "plans/assess.h"

namespace saltus {

/// Nothing if those rows are too few.
std::optional<Intervals> fit_intervals(const Problem& problem, const HeldOut& held_out,
                                       Runner& runner);

}  // namespace saltus
