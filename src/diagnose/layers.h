// What a network's units do on some rows.
#pragma once

#include <vector>

#include "engine.h"
#include "saltus/lab.h"

namespace saltus {

/// With no measures.
std::vector<LayerReport> outline_layers(const Shape& shape);
std::vector<LayerReport> measure_layers(const Network& network, const Objective& objective,
                                        const Examples<float>& examples, RowSpan rows,
                                        Workers& workers);

/// A layer's sums, or its outputs, for dense rows of inputs: [rows, units].
std::vector<float> layer_values(const Network& network, std::size_t layer,
                                const std::vector<float>& inputs, bool activated);

}  // namespace saltus
