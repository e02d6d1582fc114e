#include "base/date_scan.h"

#include <gtest/gtest.h>

#include <ctime>
#include <string>

#include "base/random.h"
#include "table/dates.h"

namespace saltus {
namespace {

TEST(Dates, AreWrittenAndReadBackOnBothSidesOf1970) {
  for (const std::string text : {"1066-10-14", "1969-12-31 23:59:59", "2024-02-29 06:05:04"})
    EXPECT_EQ(date_text(*parse_date(text, kIsoDate)), text);
  EXPECT_EQ(parse_date("Fri 2 JAN 70, 1:30 am +01:30", "%a %e %b %y, %I:%M %p %z"), 86'400);
  EXPECT_EQ(parse_date("1970-032", "%Y-%j"), 31 * 86'400);
  EXPECT_EQ(parse_date("1700000000", "%s"), 1'700'000'000);
}

#ifdef __GLIBC__
TEST(Dates, AreScannedAsTheCLibraryScansThem) {
  const std::array pieces{"0", "1", "2",   "9",     "12",   "31", "2024", "-",   "/",
                          ":", " ", "Jan", "march", "Sept", "PM", "Z",    "+02", "30"};
  Random random(0);
  std::size_t matches = 0;
  for (int trial = 0; trial < 40'000; ++trial) {
    std::string text;
    for (std::uint32_t count = 1 + random.below(7); count > 0; --count)
      text += pieces[random.below(pieces.size())];
    for (const char* format : {"%Y-%m-%d", "%Y%m%d", "%d/%m/%y", "%d %b %Y", "%b %d", "%H:%M",
                               "%I %p", "%H%M%S", " %z"}) {
      std::tm theirs{};
      std::tie(theirs.tm_year, theirs.tm_mday) = std::pair(70, 1);
      DateFields ours;
      const char* rest = strptime(text.c_str(), format, &theirs);
      ASSERT_EQ(scan_date(text.c_str(), format, ours), rest) << text << " as " << format;
      if (rest == nullptr) continue;
      ++matches;
      ASSERT_EQ(std::tuple(ours.year - 1900, ours.month - 1, ours.day, ours.hour, ours.minute,
                           ours.second, ours.zone),
                std::tuple(theirs.tm_year, theirs.tm_mon, theirs.tm_mday, theirs.tm_hour,
                           theirs.tm_min, theirs.tm_sec, theirs.tm_gmtoff))
          << text << " as " << format;
    }
  }
  EXPECT_GT(matches, 10'000);
}
#endif

}  // namespace
}  // namespace saltus
