// A search's queues of fits, as bytes that Python can send to other processes.
#include <mutex>

#include "bindings.h"

namespace saltus::python {
namespace {

// Python may keep it after the queue has ended, as a traceback does. It is then empty.
struct OpenQueue {
  FitQueue* queue;
  std::mutex mutex{};

  std::optional<nb::bytes> next() {
    const std::optional<std::string> fit = without_gil([&] {
      const std::lock_guard lock(mutex);
      return queue != nullptr ? queue->next() : std::nullopt;
    });
    if (PyErr_Occurred() != nullptr) throw nb::python_error();  // from a signal handler
    return fit ? std::optional(bytes_of(*fit)) : std::nullopt;
  }

  void deliver(const nb::bytes& bytes) const {
    const std::string_view view(bytes.c_str(), bytes.size());
    without_gil([&] { queue->deliver(view); });
  }

  void close() {
    const std::lock_guard lock(mutex);
    queue = nullptr;
  }
};

}  // namespace

std::function<void(FitQueue&)> dispatch_through(const nb::object& function) {
  if (function.is_none()) return {};
  return [&function](FitQueue& queue) {
    const nb::gil_scoped_acquire gil;
    auto* open = new OpenQueue{&queue};
    const nb::object owner = nb::cast(open, nb::rv_policy::take_ownership);
    const auto close = [](OpenQueue* ended) { without_gil([&] { ended->close(); }); };
    const std::unique_ptr<OpenQueue, decltype(close)> closer(open);
    function(owner);
  };
}

void bind_search(nb::module_& module) {
  nb::class_<OpenQueue>(module, "FitQueue")
      .def("rows", [](const OpenQueue& open) { return bytes_of(open.queue->rows()); })
      .def("next", &OpenQueue::next)
      .def("deliver", &OpenQueue::deliver);
  using Bytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
  module.def("run_fit", [](const Bytes& rows, const nb::bytes& fit) {
    const std::string_view problem(reinterpret_cast<const char*>(rows.data()), rows.size());
    const std::string_view task(fit.c_str(), fit.size());
    return bytes_of(without_gil([&] { return run_fit(problem, task); }));
  });
}

}  // namespace saltus::python
