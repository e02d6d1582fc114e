// Dates and times, as seconds since 1970 in UTC. A time with no zone is taken as UTC.
#pragma once

#include <optional>
#include <span>
#include <string>

namespace saltus {

/// The format of a column that holds only times of day.
constexpr const char* kTimeOfDay = "%T";
constexpr const char* kIsoDate = "%Y-%m-%d";

/// The strptime formats that are tried. A time of day may follow each.
std::span<const char* const> date_formats();
/// ISO 8601 is read whatever the format.
std::optional<double> parse_date(const std::string& text, const std::string& format);
bool is_any_date(const std::string& text);
/// In ISO 8601, with the time only if it is not midnight.
std::string date_text(double seconds);

}  // namespace saltus
