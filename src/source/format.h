#pragma once

#include <string>
#include <string_view>

#include "saltus/source.h"

namespace saltus {

/// From the first bytes of a file, after any gzip is undone.
Format format_by_start(std::string_view start);

}  // namespace saltus
