#pragma once

#include <string>
#include <vector>

#include "program.h"
#include "saltus/exchange.h"

namespace saltus {

/// Where exported code takes its inputs otherwise than Saltus does.
std::vector<std::string> matching_notes(const Program& program);

}  // namespace saltus
