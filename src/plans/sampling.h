// A large table is never held whole. A random sample of its rows fits the encoder, makes the
// recipe's choices and gives the score, and the other rows are only encoded and trained on.
#pragma once

#include <functional>

#include "plans/other_rows.h"
#include "saltus/train.h"

namespace saltus {

/// The source or table must outlive the result.
WholeTable whole_table(Source& source);
WholeTable whole_table(const Table& table);

/// Nothing if the whole table is to be held. If the `seconds` allow only some of the rows, it gives
/// those, and no others.
std::optional<TrainingTable> sample_of(const WholeTable& whole, const TrainOptions& given,
                                       double seconds);

}  // namespace saltus
