// Files and streams as Sources, by way of the package's own readers.
#pragma once

#include "bindings.h"

namespace saltus::python {

/// Calls into Python with the GIL, and turns a ValueError into an Error.
template <class Work>
auto in_python(const Work& work) {
  const nb::gil_scoped_acquire gil;
  try {
    return work();
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_ValueError)) throw;
    throw Error(nb::str(error.value()).c_str());
  }
}

/// A Python object that may be dropped without the GIL.
using Held = std::shared_ptr<nb::object>;
Held hold(nb::object object);

/// What saltus._formats makes of a file or a folder: a `File`, or record batches.
/// Those are larger, which is faster, if the table is to be held `whole`.
Held open_file(const std::filesystem::path& path, const ReadOptions& reading, bool whole = false);
bool is_text(const Held& opened);
/// For a `File`, or any object with `__arrow_c_stream__`.
std::unique_ptr<Source> source_of(const Held& opened, ReadOptions reading);

/// For a path, or any object with `__arrow_c_stream__`.
std::unique_ptr<Source> source_of(const nb::object& table, const nb::dict& values,
                                  bool whole = false);

}  // namespace saltus::python
