// POSIX strptime in the C locale. Windows lacks it, and the other systems' versions differ.
#pragma once

#include <string_view>

namespace saltus {

struct DateFields {
  int year = 1970, month = 1, day = 1;
  int hour = 0, minute = 0, second = 0;
  int zone = 0;  // seconds east of UTC
};

/// Sets the fields that the format has, and returns what follows the match, or null.
const char* scan_date(const char* text, std::string_view format, DateFields& fields);

}  // namespace saltus
