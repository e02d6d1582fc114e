// Refusing options that are out of range, or that would have no effect.
#pragma once

#include "saltus/options.h"

namespace saltus {

/// Needs no table, so it can run before one is read.
void check_ranges(const TrainOptions& given);
/// `settings` is `given` after its recipe.
void check_combination(const TrainOptions& given, const TrainOptions& settings);

}  // namespace saltus
