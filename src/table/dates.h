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
/// Throws a UsageError for a format with a part that strptime reads but does not use.
void check_date_format(const std::string& format);

/// ISO 8601 is read whatever the format. A format that ends in "|1940" has two-digit years that
/// stand for 1940 to 2039.
std::optional<double> parse_date(const std::string& text, const std::string& format);
/// The ending, if any, that puts these dates' two-digit years in their likeliest century.
std::string century_ending(std::span<const double> dates, bool are_past);
/// "20240131"
bool is_compact_date(const std::string& text);
bool is_any_date(const std::string& text);
/// In ISO 8601, with the time only if it is not midnight.
std::string date_text(double seconds);

}  // namespace saltus
