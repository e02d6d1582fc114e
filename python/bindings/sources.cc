#include "sources.h"

#include <nanobind/stl/filesystem.h>

#include "saltus/arrow_abi.h"

namespace saltus::python {
namespace {

std::unique_ptr<Source> text_source(const Held& file, ReadOptions reading) {
  reading.is_sheet = nb::cast<bool>(file->attr("is_sheet"));
  // The file may be a temporary one, which lasts only while the source holds it.
  reading.interrupted = [file, own = reading.interrupted] { return own && own(); };
  return csv_source(nb::cast<std::filesystem::path>(file->attr("path")), reading);
}

void take_stream(const nb::object& batches, ArrowArrayStream* stream) {
  const nb::object capsule = batches.attr("__arrow_c_stream__")();
  auto* given =
      static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), "arrow_array_stream"));
  if (given == nullptr) throw nb::python_error();
  std::swap(*stream, *given);
}

// For a model, only its columns are read.
Table read(const nb::object& table, const Model* model, const nb::dict& values) {
  const auto source = source_of(table, values, true);
  return without_gil([&] { return model != nullptr ? model->read(*source) : read_table(*source); });
}

}  // namespace

Held hold(nb::object object) {
  return {new nb::object(std::move(object)), [](nb::object* held) {
            const nb::gil_scoped_acquire gil;
            delete held;
          }};
}

Held open_file(const std::filesystem::path& path, const ReadOptions& reading, bool whole) {
  return in_python([&] {
    return hold(nb::module_::import_("saltus._formats")
                    .attr("open_table")(path, reading.sheet, reading.encoding, whole));
  });
}

bool is_text(const Held& opened) {
  return in_python([&] { return !nb::hasattr(*opened, "__arrow_c_stream__"); });
}

std::unique_ptr<Source> source_of(const Held& opened, ReadOptions reading) {
  if (is_text(opened)) return in_python([&] { return text_source(opened, reading); });
  return arrow_source(
      [opened](ArrowArrayStream* stream) { in_python([&] { take_stream(*opened, stream); }); },
      std::move(reading));
}

std::unique_ptr<Source> source_of(const nb::object& table, const nb::dict& values, bool whole) {
  ReadOptions reading = read_options(values);
  reading.wanted = train_options(values).target;
  if (values.contains("on_rows")) reading.on_rows = call_through<std::size_t>(values["on_rows"]);
  std::filesystem::path path;
  const bool is_path = nb::try_cast(table, path);
  reading.name = is_path ? path.string() : "X";
  return source_of(is_path ? open_file(path, reading, whole) : hold(table), reading);
}

void bind_sources(nb::module_& module) {
  using namespace nb::literals;
  module.def("read", read, "table"_a, "model"_a.none(), "options"_a);
  module.def("format_of", format_of);
  module.def("quote", [](std::string_view text) { return quote(text); });
  module.def("option", [](std::string_view name) { return option(name); });
}

}  // namespace saltus::python
