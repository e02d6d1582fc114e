// The report's template, in the two parts that go round its data. The build makes them from
// page/ and Chart.js.
#pragma once

#include <string_view>

namespace saltus {

extern const std::string_view kPageHead;
extern const std::string_view kPageTail;

}  // namespace saltus
