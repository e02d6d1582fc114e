#include "model/settings.h"

#include <algorithm>

#include "base/fail.h"

namespace saltus {
namespace {

struct Range {
  const char* text;
  bool (*holds)(double);

  template <class T>
  bool contains(const T& value) const {
    if constexpr (std::is_arithmetic_v<T>) {
      return std::isfinite(static_cast<double>(value)) && holds(static_cast<double>(value));
    } else if constexpr (std::is_same_v<T, std::vector<int>>) {
      return std::ranges::all_of(value, holds);
    } else {
      return true;
    }
  }
};

constexpr Range kAny{"", [](double /*x*/) { return true; }};
constexpr Range kPositive{"above 0", [](double x) { return x > 0; }};
constexpr Range kNotNegative{"0 or more", [](double x) { return x >= 0; }};
constexpr Range kFraction{"at least 0 and below 1", [](double x) { return x >= 0 && x < 1; }};
constexpr Range kProbability{"from 0 to 1", [](double x) { return x >= 0 && x <= 1; }};
constexpr Range kQuantile{"between 0 and 1", [](double x) { return x > 0 && x < 1; }};
constexpr Range kPower{"between 1 and 2", [](double x) { return x > 1 && x < 2; }};
constexpr Range kSlope{"from -1 to 1", [](double x) { return x >= -1 && x <= 1; }};
constexpr Range kMembers{"from 1 to 1000", [](double x) { return x >= 1 && x <= 1000; }};

template <class T>
void check(const char* name, const Range& range, const T& value) {
  if constexpr (requires { value.has_value(); }) {
    if (value) check(name, range, *value);
  } else if constexpr (std::is_same_v<T, std::vector<int>>) {
    for (const int item : value) check(name, range, item);
  } else if constexpr (std::is_arithmetic_v<T>) {
    if (!range.contains(value)) misuse("{} must be {}, not {}.", option(name), range.text, value);
  }
}

template <class T, class Field>
void take(T& setting, const Field& given) {
  if constexpr (requires { given.has_value(); }) {
    if (given) setting = *given;
  } else if constexpr (requires { given.empty(); }) {
    if (!given.empty()) setting = given;
  }
}

}  // namespace

void check_ranges(const TrainOptions& options) {
#define SALTUS_OPTION(name, type, value, range, ...) check(#name, range, options.name);
#define SALTUS_RUN_OPTION SALTUS_OPTION
#include "saltus/options.def"
}

Settings overlay(Settings settings, const TrainOptions& given) {
#define SALTUS_OPTION(name, ...) take(settings.name, given.name);
#include "saltus/options.def"
  return settings;
}

TrainOptions stored_part(const TrainOptions& given) {
  TrainOptions stored;
#define SALTUS_OPTION(name, ...) stored.name = given.name;
#include "saltus/options.def"
  return stored;
}

TrainOptions options_of(const Settings& settings) {
  TrainOptions options;
#define SALTUS_OPTION(name, type, value, range, ...) \
  if ((range).contains(settings.name)) options.name = settings.name;
#define SALTUS_RUN_OPTION SALTUS_OPTION
#include "saltus/options.def"
  return options;
}

}  // namespace saltus
