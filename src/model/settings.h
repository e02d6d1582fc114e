// The training options after a recipe has filled in those that the user left unset.
#pragma once

#include <cmath>

#include "saltus/options.h"

namespace saltus {

/// A value of "none" is one outside the option's range: no `time_limit` is infinity, no `trials` is
/// 0, and `validation` is NaN where folds take its place.
struct Settings {
#define SALTUS_OPTION(name, type, value, ...) type name = value;
#define SALTUS_RUN_OPTION SALTUS_OPTION
#include "saltus/options.def"
  bool record_gradients = false;

  bool has_folds() const { return std::isnan(validation); }
};

/// The settings, with each stored option that `given` sets in place of their own. The seed is kept.
Settings overlay(Settings settings, const TrainOptions& given);

/// Only the options that a model stores.
TrainOptions stored_part(const TrainOptions& given);

/// The settings as options, of which only "none" is unset.
TrainOptions options_of(const Settings& settings);

}  // namespace saltus
