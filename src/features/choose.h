// Chooses the columns worth using, and fits their features.
#pragma once

#include "features/encoder.h"
#include "saltus/results.h"

namespace saltus {

/// The features follow the order of `candidates`, and every statistic comes from `rows` alone. The
/// schema gets what was seen of each input, and the summary the ignored columns and the warnings.
Encoder fit_encoder(const Table& table, const std::vector<std::size_t>& candidates, RowSpan rows,
                    const FeatureSettings& settings, Schema& schema, Summary& summary,
                    Workers& workers);

}  // namespace saltus
