// Options to and from dictionaries, by the lists that declare them.
#include <fmt/format.h>

#include "base/fail.h"
#include "bindings.h"

namespace saltus::python {
namespace {

template <class T>
std::string expected(const T& /*field*/) {
  if constexpr (Choice<T>) {
    return fmt::format("one of {}", fmt::join(names_of(T{}), ", "));
  } else if constexpr (std::is_same_v<T, bool>) {
    return "True or False";
  } else if constexpr (std::is_arithmetic_v<T>) {
    return std::is_integral_v<T> ? "a whole number in range" : "a number";
  } else if constexpr (std::is_same_v<T, std::string>) {
    return "a string";
  } else {
    return expected(typename T::value_type{});
  }
}

// Takes each option that is in the dictionary and is not None.
auto reader_of(const nb::dict& values) {
  return [&values]<class T>(const char* name, T& field, const char* /*help*/) {
    if (!values.contains(name) || values[name].is_none()) return;
    if (!nb::try_cast(values[name], field)) {
      misuse("--{} takes {}, not {}.", name, expected(field), nb::repr(values[name]).c_str());
    }
  };
}

}  // namespace

TrainOptions train_options(const nb::dict& values) {
  TrainOptions options;
  visit_model_options(options, reader_of(values));
  visit_run_options(options, reader_of(values));
  if (values.contains("weights") && !values["weights"].is_none()) {
    for (const nb::handle layer : values["weights"]) {
      LayerWeights& given = options.weights.emplace_back();
      reader_of(nb::borrow<nb::dict>(layer))("weights", given.weights, "");
      reader_of(nb::borrow<nb::dict>(layer))("biases", given.biases, "");
    }
  }
  options.interrupted = signal_watch();
  return options;
}

ReadOptions read_options(const nb::dict& values) {
  ReadOptions options;
  visit_read_options(options, reader_of(values));
  return options;
}

nb::dict options_dict(const TrainOptions& options) {
  nb::dict values;
  const auto put = [&](const char* name, const auto& field, const char* /*help*/) {
    values[name] = field;
  };
  visit_model_options(options, put);
  visit_run_options(options, put);
  return values;
}

}  // namespace saltus::python
