#include "table/dates.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <clocale>
#include <cmath>
#include <cstring>
#include <ctime>

#include "table/cells.h"

namespace saltus {
namespace {

// Returns what follows the match, or null. Month names are English whatever the host's locale.
const char* scan(const char* text, const char* format, std::tm& fields) {
  static const locale_t kPlainLocale = newlocale(LC_ALL_MASK, "C", nullptr);
  const locale_t host = uselocale(kPlainLocale);
  const char* rest = strptime(text, format, &fields);
  uselocale(host);
  return rest;
}

double clock_seconds(const std::tm& t) {
  return static_cast<double>(t.tm_hour * 3600 + t.tm_min * 60 + t.tm_sec - t.tm_gmtoff);
}

// "18:30", "6:30:15 PM", "18.30.15", "18:30:15.25+02:00"
std::optional<double> parse_time(const char* text) {
  for (const char* format : {"%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%H.%M.%S"}) {
    std::tm fields{};
    const char* rest = scan(text, format, fields);
    if (rest == nullptr || rest - text < (format[2] == '.' ? 8 : 4)) continue;
    double fraction = 0;
    if ((*rest == '.' || *rest == ',') && std::strlen(format) == 8) {
      const std::size_t size = 1 + std::strspn(rest + 1, "0123456789");
      if (parse_bare_number({rest, size}, *rest, fraction)) rest += size;
    }
    for (const char* zone : {"", " UTC", " GMT", " %z"}) {
      const char* end = scan(rest, zone, fields);
      if (end != nullptr && *end == '\0') return clock_seconds(fields) + fraction;
    }
  }
  return std::nullopt;
}

std::optional<double> parse_exactly(const std::string& text, const std::string& format) {
  if (format == kTimeOfDay) return parse_time(text.c_str());
  std::tm fields{};
  fields.tm_year = 70;
  fields.tm_mday = 1;
  const char* rest = scan(text.c_str(), format.c_str(), fields);
  if (rest == nullptr) return std::nullopt;
  // strptime takes "25" for the year 25, "1.2.3" for a date, and 31 February.
  const bool is_version = format == "%d.%m.%y" && rest - text.c_str() < 8;
  using namespace std::chrono;
  const year_month_day date = year(fields.tm_year + 1900) / (fields.tm_mon + 1) / fields.tm_mday;
  if (date.year() < year(1000) || !date.ok() || is_version) return std::nullopt;
  const double midnight = 86400.0 * static_cast<double>(sys_days(date).time_since_epoch().count());
  if (*rest == '\0') return midnight + clock_seconds(fields);
  const std::size_t gap = std::strspn(rest, "T, ");
  const auto time = gap > 0 ? parse_time(rest + gap) : std::nullopt;
  return time ? std::optional(midnight + *time) : std::nullopt;
}

}  // namespace

std::span<const char* const> date_formats() {
  static constexpr std::array kFormats = {
      kIsoDate,   "%Y/%m/%d", "%Y.%m.%d", "%d/%m/%Y", "%m/%d/%Y",  "%d-%m-%Y", "%m-%d-%Y",
      "%d.%m.%Y", "%d/%m/%y", "%m/%d/%y", "%d-%m-%y", "%m-%d-%y",  "%y-%m-%d", kTimeOfDay,
      "%d.%m.%y", "%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%b %d %Y", "%Y-%m"};
  return kFormats;
}

std::optional<double> parse_date(const std::string& text, const std::string& format) {
  const auto seconds = parse_exactly(text, format);
  return seconds || format == kTimeOfDay ? seconds : parse_exactly(text, kIsoDate);
}

bool is_any_date(const std::string& text) {
  if (text.size() > 48 || text.find_first_of("0123456789") == std::string::npos) return false;
  return std::any_of(date_formats().begin(), date_formats().end(),
                     [&](const char* format) { return parse_exactly(text, format).has_value(); });
}

std::string date_text(double seconds) {
  const auto whole = static_cast<std::time_t>(std::clamp(std::floor(seconds), -6e10, 2e11));
  const std::string text = fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::gmtime(whole));
  return whole % 86400 == 0 ? text.substr(0, text.find(' ')) : text;
}

}  // namespace saltus
