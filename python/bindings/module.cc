#include <chrono>
#include "bindings.h"

namespace saltus::python {
namespace {

void raise_in_python(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const Interrupted&) {
    if (PyErr_Occurred() == nullptr) PyErr_SetNone(PyExc_KeyboardInterrupt);
  } catch (const FileError& error) {
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code(), error.what()).ptr());
  } catch (const Error& error) {
    PyErr_SetString(PyExc_ValueError, with_keywords(error.message()).c_str());
  }
}

}  // namespace

std::string with_keywords(const Message& message) {
  return message.spelled([](std::string_view name) {
    return '`' +
           std::string(name == "seed"      ? "random_state"
                       : name == "threads" ? "n_jobs"
                                           : name) +
           '`';
  });
}

std::vector<std::string> with_keywords(const Messages& messages) {
  std::vector<std::string> texts;
  for (const Message& message : messages) texts.push_back(with_keywords(message));
  return texts;
}

std::function<bool()> signal_watch() {
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kGap(50);
  // Copies of the function share this, so that a fresh copy is not at once due.
  const auto state =
      std::make_shared<std::pair<Clock::time_point, bool>>(Clock::now() + kGap, false);
  return [state] {
    auto& [due, raised] = *state;
    if (raised || Clock::now() < due) return raised;
    const nb::gil_scoped_acquire gil;
    due = Clock::now() + kGap;
    return raised = PyErr_CheckSignals() != 0;
  };
}

}  // namespace saltus::python

NB_MODULE(_core, module) {
  using namespace saltus;
  using namespace saltus::python;
  nb::register_exception_translator(raise_in_python);
  module.attr("version") = SALTUS_VERSION;
  constexpr auto kNames = names_of(Activation{});
  module.attr("hidden_activations") =
      std::vector(kNames.begin(), kNames.begin() + static_cast<int>(Activation::softmax));
  module.def("allowed_cores", [] { return thread_count(0); });
  bind_tables(module);
  bind_sources(module);
  bind_command(module);
  bind_models(module);
  bind_lab(module);
  bind_mlp(module);
  bind_options(module);
  bind_rows(module);
  bind_search(module);
}
