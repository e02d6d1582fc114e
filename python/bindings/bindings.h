// What the parts of the Python module share.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <functional>
#include <vector>

#include "saltus/saltus.h"

namespace saltus::python {

/// The message with its options as keyword arguments.
std::string with_keywords(const Message& message);

}  // namespace saltus::python

// In Python a choice is its name, and Names are a list.
namespace nanobind::detail {

template <saltus::Choice T>
struct type_caster<T, enable_if_t<std::is_enum_v<T>>> {
  NB_TYPE_CASTER(T, const_name("str"))

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    try {
      value = saltus::choice_named<T>(nanobind::cast<std::string_view>(source));
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }
  static handle from_cpp(T choice, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
    return PyUnicode_FromString(saltus::name_of(choice).data());
  }
};

template <>
struct type_caster<saltus::Names> : list_caster<saltus::Names, std::string> {};

}  // namespace nanobind::detail

namespace saltus::python {

namespace nb = nanobind;

void bind_tables(nb::module_& module);
void bind_sources(nb::module_& module);
void bind_command(nb::module_& module);
void bind_models(nb::module_& module);
void bind_lab(nb::module_& module);
void bind_mlp(nb::module_& module);
void bind_options(nb::module_& module);
void bind_rows(nb::module_& module);
void bind_search(nb::module_& module);

/// Passes each queue to a Python function, which must outlive the result; empty for None.
std::function<void(FitQueue&)> dispatch_through(const nb::object& function);

/// Calls a Python function, which must outlive the result, with the GIL.
template <class T>
std::function<void(T)> call_through(nb::handle function) {
  return [function](T value) {
    const nb::gil_scoped_acquire gil;
    function(value);
  };
}

/// True once a signal handler has raised, as on Ctrl-C. It takes the GIL, but only now and then.
std::function<bool()> signal_watch();

TrainOptions train_options(const nb::dict& values);
ReadOptions read_options(const nb::dict& values);
PredictOptions predict_options(const nb::dict& values);
ExportOptions export_options(const nb::dict& values);
nb::dict options_dict(const TrainOptions& options, const ReadOptions& reading = {});
std::vector<std::string> with_keywords(const Messages& messages);

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release release;
  return work();
}

inline nb::bytes bytes_of(const std::string& text) { return nb::bytes(text.data(), text.size()); }

/// A NumPy array that owns `values`.
template <class T>
nb::object to_array(std::vector<T> values, std::initializer_list<std::size_t> shape) {
  auto* owned = new std::vector<T>(std::move(values));
  const nb::capsule owner(owned,
                          [](void* data) noexcept { delete static_cast<std::vector<T>*>(data); });
  return nb::cast(nb::ndarray<nb::numpy, T>(owned->data(), shape, owner));
}

}  // namespace saltus::python
