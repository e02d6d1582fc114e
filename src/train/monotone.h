// Networks whose outputs only rise, or only fall, with some inputs.
//
// Each hidden unit has a direction too, fixed by its position: it rises with the constrained
// inputs, falls with them, or does not see them. A weight keeps the sign that carries its source's
// direction to its unit, and the outputs rise. With activations that never fall, that holds for
// every input. Rising ReLUs bend the function up and falling ones bend it down, so any monotone
// shape can be met.
#pragma once

#include "engine.h"

namespace saltus {

/// Empty if the shape has no directions. Throws for an activation that falls somewhere, unless a
/// blend can make up for that.
Bounds monotone_bounds(const Shape& shape);

}  // namespace saltus
