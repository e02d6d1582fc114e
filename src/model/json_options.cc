#include "model/json_options.h"

#include "base/fail.h"
#include "base/json.h"

namespace saltus {
namespace {

template <class T>
void read_option(const Json& value, T& field) {
  if constexpr (requires { field.has_value(); }) {
    read_option(value, field.emplace());
  } else if constexpr (requires { field.emplace_back(); }) {
    for (const Json& item : value) read_option(item, field.emplace_back());
  } else {
    value.get_to(field);
    if constexpr (std::is_integral_v<T>) {
      if (Json(field) != value || (std::is_unsigned_v<T> && value.is_number() && value < 0))
        misuse("it is not a whole number in range.");
    }
  }
}

}  // namespace

std::pair<TrainOptions, ReadOptions> options_from_json(std::string_view text) {
  Json rest = Json::parse(text, nullptr, false);
  if (!rest.is_object())
    misuse(R"(the options must be a JSON object, such as {{"target": "price"}}.)");
  const auto take = [&](const char* name, auto& field, const char* /*help*/) {
    try {
      if (rest.contains(name) && !rest[name].is_null()) read_option(rest[name], field);
    } catch (const std::exception& error) {
      misuse("{} cannot be {}: {}", option(name), printable(rest[name].dump()), error.what());
    }
    rest.erase(name);
  };
  std::pair<TrainOptions, ReadOptions> options;
  auto& [training, reading] = options;
  visit_model_options(training, take);
  visit_run_options(training, take);
  visit_read_options(reading, take);
  if (!rest.empty()) misuse("there is no option {}.", quote(rest.begin().key()));
  std::tie(reading.wanted, reading.threads) = std::tie(training.target, training.threads);
  return options;
}

}  // namespace saltus
