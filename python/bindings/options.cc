// Options to and from dictionaries, by the lists that declare them.
#include <fmt/format.h>
#include <fmt/ranges.h>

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
      throw UsageError(fmt::format("{} takes {}, not {}.", option(name), expected(field),
                                   printable(nb::repr(values[name]).c_str())));
    }
  };
}

template <class T>
constexpr bool kIsList = requires(T list) {
  list.emplace_back();
};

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
  options.interrupted = signal_watch();
  return options;
}

PredictOptions predict_options(const nb::dict& values) {
  PredictOptions options{.interrupted = signal_watch()};
  reader_of(values)("threshold", options.threshold, "");
  reader_of(values)("threads", options.threads, "");
  reader_of(values)("device", options.device, "");
  reader_of(values)("interval", options.interval, "");
  reader_of(values)("by", options.by, "");
  reader_of(values)("costs", options.costs, "");
  return options;
}

ExportOptions export_options(const nb::dict& values) {
  ExportOptions options;
  reader_of(values)("interval", options.interval, "");
  reader_of(values)("inputs", options.inputs, "");
  return options;
}

nb::dict options_dict(const TrainOptions& options, const ReadOptions& reading) {
  nb::dict values;
  const auto put = [&]<class T>(const char* name, const T& field, const char* /*help*/) {
    if (field != T()) values[name] = field;
  };
  visit_model_options(options, put);
  visit_read_options(reading, put);
  return values;
}

void bind_options(nb::module_& module) {
  nb::list all;  // of (name, scope, whether it takes a list, help)
#define SALTUS_READ_OPTION(name, type, scope, help) \
  all.append(nb::make_tuple(#name, #scope, kIsList<type>, help));
#define SALTUS_OPTION(name, type, value, range, scope, heading, help) \
  SALTUS_READ_OPTION(name, type, scope, help)
#define SALTUS_RUN_OPTION SALTUS_OPTION
#include "saltus/options.def"
#include "saltus/read_options.def"
  module.attr("options") = all;
}

}  // namespace saltus::python
