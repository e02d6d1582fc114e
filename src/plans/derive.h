// A problem again, with inputs derived from its columns.
#pragma once

#include "plans/assess.h"

namespace saltus {

/// `networks` were trained on the problem, which came from `table`, and what they miss shows what
/// to derive. Returns nothing if nothing seems to help.
std::optional<Problem> with_derived_inputs(const Problem& problem, const Table& table,
                                           const TrainOptions& given,
                                           std::span<const Trained> networks, Workers& workers);

}  // namespace saltus
