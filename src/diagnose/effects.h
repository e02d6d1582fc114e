// How a model's prediction moves with one column.
#pragma once

#include "saltus/lab.h"

namespace saltus {

/// `sample` has the model's features, in their order, on some random rows. Nothing if the column at
/// `feature` is a text, or has one value there.
std::optional<PartialDependence> partial_dependence(const Model& model, const Table& sample,
                                                    std::size_t feature,
                                                    const PredictOptions& options);

}  // namespace saltus
