// A search's rounds, as bytes that Python can send to other processes.
#include <mutex>

#include "bindings.h"
#include "train/wire.h"

namespace saltus::python {
namespace {

// Python may keep it after the round has ended, as a traceback does. It is then empty.
struct OpenRound {
  const Problem* problem;
  const Round* round;
  std::mutex mutex{};

  std::optional<nb::bytes> next() {
    const std::optional<Fit> fit = without_gil([&] {
      const std::lock_guard lock(mutex);
      return round != nullptr ? round->next() : std::nullopt;
    });
    if (PyErr_Occurred() != nullptr) throw nb::python_error();  // from a signal handler
    return fit ? std::optional(bytes_of(to_bytes(*fit))) : std::nullopt;
  }

  void deliver(const nb::bytes& bytes) const {
    const std::string_view view(bytes.c_str(), bytes.size());
    without_gil([&] { round->deliver(fitted_from(view, "a worker's result")); });
  }

  void close() {
    const std::lock_guard lock(mutex);
    round = nullptr;
  }
};

}  // namespace

Dispatch dispatch_through(const nb::object& function) {
  if (function.is_none()) return {};
  return [&function](const Problem& problem, const Round& round) {
    const nb::gil_scoped_acquire gil;
    auto* open = new OpenRound{&problem, &round};
    const nb::object owner = nb::cast(open, nb::rv_policy::take_ownership);
    const auto close = [](OpenRound* ended) { without_gil([&] { ended->close(); }); };
    const std::unique_ptr<OpenRound, decltype(close)> closer(open);
    function(owner);
  };
}

void bind_search(nb::module_& module) {
  nb::class_<OpenRound>(module, "Round")
      .def("rows", [](const OpenRound& open) { return bytes_of(to_bytes(*open.problem)); })
      .def("next", &OpenRound::next)
      .def("deliver", &OpenRound::deliver);
  using Bytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
  module.def("run_fit", [](const Bytes& rows, const nb::bytes& fit) {
    const std::string_view problem(reinterpret_cast<const char*>(rows.data()), rows.size());
    const std::string_view task(fit.c_str(), fit.size());
    return bytes_of(without_gil([&] { return run_fit(problem, task); }));
  });
}

}  // namespace saltus::python
