#include "base/clock.h"
#include "base/cores.h"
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
    const nb::object reword = nb::module_::import_("saltus._messages").attr("reword");
    PyErr_SetObject(PyExc_ValueError, reword(error.what()).ptr());
  }
}

}  // namespace

std::function<bool()> signal_watch() {
  return [clock = Stopwatch(), due = 0.05, raised = false]() mutable {
    if (raised || clock.seconds() < due) return raised;
    const nb::gil_scoped_acquire gil;
    due = clock.seconds() + 0.05;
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
  bind_models(module);
  bind_lab(module);
  bind_engine(module);
  bind_rows(module);
  bind_search(module);
}
