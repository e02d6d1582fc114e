#include "base/date_scan.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <optional>
#include <span>

namespace saltus {
namespace {

constexpr const char* kBlanks = " \t\n\v\f\r";
constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays{"sunday",   "monday", "tuesday", "wednesday",
                                                    "thursday", "friday", "saturday"};
constexpr std::array<std::string_view, 2> kHalves{"am", "pm"};

class DateScanner {
 public:
  DateScanner(const char* text, DateFields& fields) : at_(text), fields_(fields) {}

  const char* scan(std::string_view format) {
    if (!match(format)) return nullptr;
    if (is_twelve_hour_) fields_.hour = fields_.hour % 12 + 12 * half_;
    if (century_) fields_.year = 100 * *century_ + fields_.year % 100;
    if (day_of_year_ > 0)
      set_day(std::chrono::sys_days(std::chrono::year(fields_.year) / 1 / 1) +
              std::chrono::days(day_of_year_ - 1));
    return at_;
  }

 private:
  bool match(std::string_view format) {
    for (std::size_t i = 0; i < format.size(); ++i) {
      if (format[i] == '%') {
        i = format.find_first_not_of("-_0^#123456789EO", i + 1);  // these shape only the output
        if (i == std::string_view::npos || !match_field(format[i])) return false;
      } else if (format[i] == ' ' || format[i] == '\t') {
        at_ += std::strspn(at_, kBlanks);
      } else if (!skip(format[i])) {
        return false;
      }
    }
    return true;
  }

  // clang-format off
  bool match_field(char letter) {
    int unused = 0;
    switch (letter) {
      case 'Y': return number(0, 9999, 4, fields_.year);
      case 'y': return short_year();
      case 'C': return number(0, 99, 2, century_.emplace());
      case 'm': return number(1, 12, 2, fields_.month);
      case 'b': case 'B': case 'h': return name(kMonths, 1, fields_.month);
      case 'd': case 'e': return number(1, 31, 2, fields_.day);
      case 'j': return number(1, 366, 3, day_of_year_);
      case 'a': case 'A': return name(kWeekdays, 0, unused);
      case 'u': case 'w': return number(0, 7, 1, unused);
      case 'H': case 'k': return number(0, 23, 2, fields_.hour);
      case 'I': case 'l': return is_twelve_hour_ = number(1, 12, 2, fields_.hour);
      case 'p': return name(kHalves, 0, half_);
      case 'M': return number(0, 59, 2, fields_.minute);
      case 'S': return number(0, 61, 2, fields_.second);
      case 's': return epoch_seconds();
      case 'z': return zone();
      case 'F': return match("%Y-%m-%d");
      case 'D': case 'x': return match("%m/%d/%y");
      case 'T': case 'X': return match("%H:%M:%S");
      case 'R': return match("%H:%M");
      case 'r': return match("%I:%M:%S %p");
      case 'c': return match("%a %b %e %H:%M:%S %Y");
      case 'n': case 't': return match(" ");
      default: return letter == '%' && skip('%');
    }
  }
  // clang-format on

  bool skip(char c) {
    if (*at_ != c || c == '\0') return false;
    ++at_;
    return true;
  }
  bool is_at_digit() const { return *at_ >= '0' && *at_ <= '9'; }

  // It stops where another digit would pass `most`, so that "%m%d" reads "412" as 12 April.
  bool number(int least, int most, int digits, int& value) {
    at_ += std::strspn(at_, kBlanks);
    if (!is_at_digit()) return false;
    for (value = 0; digits-- > 0 && is_at_digit() && 10 * value <= most;)
      value = 10 * value + (*at_++ - '0');
    return value >= least && value <= most;
  }

  bool short_year() {
    if (!number(0, 99, 2, fields_.year)) return false;
    fields_.year += fields_.year < 69 ? 2000 : 1900;
    return true;
  }

  // Whole or in three letters, of either case. The first of `names` has the value `first`.
  bool name(std::span<const std::string_view> names, int first, int& value) {
    for (value = first; const std::string_view whole : names) {
      std::size_t same = 0;
      while (same < whole.size() && (at_[same] | ' ') == whole[same]) ++same;
      if (same == whole.size() || same >= 3) {
        at_ += same == whole.size() ? same : 3;
        return true;
      }
      ++value;
    }
    return false;
  }

  // "Z", "+02", "+0230" or "+02:30".
  bool zone() {
    at_ += std::strspn(at_, kBlanks);
    fields_.zone = 0;
    if (skip('Z')) return true;
    const int sign = skip('+') ? 1 : skip('-') ? -1 : 0;
    const auto pair = [&](int most, int& value) {
      return std::strspn(at_, "0123456789") >= 2 && number(0, most, 2, value);
    };
    int hours = 0;
    int minutes = 0;
    if (sign == 0 || !pair(99, hours)) return false;
    if (at_[0] == ':' && at_[1] >= '0' && at_[1] <= '9') ++at_;
    if (is_at_digit() && !(pair(99, minutes) && minutes < 60)) return false;
    fields_.zone = sign * (3600 * hours + 60 * minutes);
    return true;
  }

  bool epoch_seconds() {
    const std::size_t digits = std::strspn(at_, "0123456789");
    if (digits == 0 || digits > 11) return false;
    std::int64_t seconds = 0;
    while (is_at_digit()) seconds = 10 * seconds + (*at_++ - '0');
    set_day(std::chrono::sys_days(std::chrono::days(seconds / 86'400)));
    fields_.second = static_cast<int>(seconds % 86'400);
    return true;
  }

  void set_day(std::chrono::year_month_day date) {
    fields_.year = static_cast<int>(date.year());
    fields_.month = static_cast<int>(static_cast<unsigned>(date.month()));
    fields_.day = static_cast<int>(static_cast<unsigned>(date.day()));
  }

  const char* at_;
  DateFields& fields_;
  bool is_twelve_hour_ = false;
  int half_ = 0;  // 1 for PM
  int day_of_year_ = 0;
  std::optional<int> century_;
};

}  // namespace

const char* scan_date(const char* text, std::string_view format, DateFields& fields) {
  return DateScanner(text, fields).scan(format);
}

}  // namespace saltus
