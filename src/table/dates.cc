#include "table/dates.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstring>
#include <set>

#include "base/clock.h"
#include "base/date_scan.h"
#include "base/fail.h"
#include "table/cells.h"

namespace saltus {
namespace {

double clock_seconds(const DateFields& t) {
  return t.hour * 3600 + t.minute * 60 + t.second - t.zone;
}

constexpr const char* kCompactDate = "%Y%m%d";

std::size_t leading_digits(const char* text) { return std::strspn(text, "0123456789"); }

int year_of(double seconds) {
  using namespace std::chrono;
  return static_cast<int>(
      year_month_day(sys_days(days(static_cast<int>(std::floor(seconds / 86400))))).year());
}

// "18:30", "6:30:15 PM", "18.30.15", "18:30:15.25+02:00"; after a date also "183015Z". With no date
// and no seconds, "09:00-17:00" is a span of hours, and not a time with a zone.
std::optional<double> parse_time(const char* text, bool follows_date) {
  for (const char* format :
       {"%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%H.%M.%S", "%H%M%S"}) {
    DateFields fields;
    const char* rest = scan_date(text, format, fields);
    if (rest == nullptr || rest - text < (format[2] == '.' ? 8 : 4)) continue;
    if (format[2] == '%' && !(follows_date && leading_digits(text) == 6)) continue;
    if (!follows_date && rest - text < 7 && rest[std::strspn(rest, " ")] == '-') continue;
    double fraction = 0;
    if ((*rest == '.' || *rest == ',') && std::strlen(format) == 8) {
      const std::size_t size = 1 + std::strspn(rest + 1, "0123456789");
      if (parse_bare_number({rest, size}, *rest, fraction)) rest += size;
    }
    for (const char* zone : {"", " UTC", " GMT", " %z"}) {
      const char* end = scan_date(rest, zone, fields);
      if (end != nullptr && *end == '\0') return clock_seconds(fields) + fraction;
    }
  }
  return std::nullopt;
}

// scan_date takes "2" for a two-digit year, so "3-5-2" would be a date, and the version "1.2.13"
// too.
bool has_full_fields(std::string_view date, const std::string& format) {
  if (format == kCompactDate) return date.size() == 8 && date > "1900" && date < "2101";
  if (format == "%d.%m.%y") return date.size() == 8;
  if (format.starts_with("%y")) return leading_digits(date.data()) >= 2;
  return !format.ends_with("%y") ||
         (date.size() > 1 && leading_digits(&date[date.size() - 2]) >= 2);
}

std::optional<double> parse_exactly(const std::string& text, const std::string& format,
                                    int first_year = 0) {
  if (format == kTimeOfDay) return parse_time(text.c_str(), false);
  DateFields fields;
  const char* rest = scan_date(text.c_str(), format, fields);
  if (rest == nullptr || !has_full_fields({text.c_str(), rest}, format)) return std::nullopt;
  if (first_year > 0) fields.year = first_year + (fields.year + 1100 - first_year) % 100;
  // scan_date also takes "25" for the year 25, and 31 February.
  using namespace std::chrono;
  const year_month_day date = year(fields.year) / fields.month / fields.day;
  if (date.year() < year(1000) || !date.ok()) return std::nullopt;
  const double midnight = 86400.0 * static_cast<double>(sys_days(date).time_since_epoch().count());
  if (*rest == '\0') return midnight + clock_seconds(fields);
  const std::size_t gap = std::strspn(rest, "T, ");
  const auto time = gap > 0 ? parse_time(rest + gap, true) : std::nullopt;
  return time ? std::optional(midnight + *time) : std::nullopt;
}

}  // namespace

std::span<const char* const> date_formats() {
  static constexpr std::array kFormats = {
      kIsoDate,    "%Y/%m/%d", "%Y.%m.%d", "%d/%m/%Y",  "%m/%d/%Y", "%d-%m-%Y",
      "%m-%d-%Y",  "%d.%m.%Y", "%d/%m/%y", "%m/%d/%y",  "%d-%m-%y", "%m-%d-%y",
      "%y-%m-%d",  kTimeOfDay, "%d.%m.%y", "%d %b %Y",  "%d-%b-%Y", "%d-%b-%y",
      "%b %d, %Y", "%b %d %Y", "%Y-%m",    kCompactDate};
  return kFormats;
}

void check_date_format(const std::string& format) {
  for (const char* part : {"%Z", "%G", "%g", "%V", "%U", "%W"}) {
    if (format.find(part) != std::string::npos)
      misuse(
          "{} cannot use {}. Write the zone as an offset, with %z, or the week as its first day.",
          option("date_format"), part);
  }
}

// The dates lie together, so the century turns in the longest run of years that none of them has.
std::string century_ending(std::span<const double> dates, bool are_past) {
  std::set<int> years;
  for (const double date : dates) years.insert(year_of(date));
  if (years.empty()) return "";
  const int now = year_of(wall_clock());
  int first = *years.begin();
  int gap = first + 100 - *years.rbegin();
  for (auto year = years.begin(); std::next(year) != years.end(); ++year) {
    if (*std::next(year) - *year > gap)
      std::tie(first, gap) = std::pair(*std::next(year), *std::next(year) - *year);
  }
  int last = gap < 5 ? now : first + 100 - gap;
  while (last > (are_past ? now : now + 30) || last - (100 - gap) > now + 5) last -= 100;
  const int start = std::min(last + gap / 2, std::max(last, now + 30)) - 99;
  return *years.begin() >= start && *years.rbegin() < start + 100 ? "" : fmt::format("|{}", start);
}

bool is_compact_date(const std::string& text) {
  return text.size() == 8 && parse_exactly(text, kCompactDate);
}

std::optional<double> parse_date(const std::string& text, const std::string& format) {
  const std::size_t bar = format.size() - 5;
  const bool has_century =
      format.size() > 5 && format[bar] == '|' && leading_digits(&format[bar + 1]) == 4;
  const auto seconds =
      has_century ? parse_exactly(text, format.substr(0, bar), std::stoi(format.substr(bar + 1)))
                  : parse_exactly(text, format);
  return seconds || format == kTimeOfDay ? seconds : parse_exactly(text, kIsoDate);
}

bool is_any_date(const std::string& text) {
  if (text.size() > 48 || text.find_first_of("0123456789") == std::string::npos) return false;
  return std::any_of(date_formats().begin(), date_formats().end(),
                     [&](const char* format) { return parse_exactly(text, format).has_value(); });
}

std::string date_text(double seconds) {
  using namespace std::chrono;
  const sys_seconds time(std::chrono::seconds(
      static_cast<std::int64_t>(std::clamp(std::floor(seconds), -6e10, 2e11))));
  const year_month_day date(floor<days>(time));
  const hh_mm_ss clock(time - sys_days(date));
  const std::string day =
      fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                  static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  return time == sys_days(date) ? day
                                : fmt::format("{} {:02}:{:02}:{:02}", day, clock.hours().count(),
                                              clock.minutes().count(), clock.seconds().count());
}

}  // namespace saltus
