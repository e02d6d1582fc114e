// A search's rows, fits and results as bytes, for other processes and for the journal.
#pragma once

#include <string>
#include <string_view>

#include "train/fit.h"

namespace saltus {

/// All of a problem that a fit needs.
std::string to_bytes(const Problem& problem);
std::string to_bytes(const Fit& fit);
std::string to_bytes(const Fitted& fitted);
/// `name` is for errors.
Fitted fitted_from(std::string_view bytes, const std::string& name);

/// Runs a fit on one thread, from the bytes of its problem and itself to those of its result.
std::string run_fit(std::string_view problem, std::string_view fit);

}  // namespace saltus
