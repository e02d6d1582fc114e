// The command line, with the formats that the package reads and writes.
#include <nanobind/stl/filesystem.h>

#include "run.h"
#include "sources.h"

namespace saltus::python {
namespace {

namespace fs = std::filesystem;

ReadOptions named(ReadOptions reading, const fs::path& path) {
  if (path != "-") reading.name = path.string();
  return reading;
}

std::unique_ptr<Source> open(const fs::path& path, const ReadOptions& reading) {
  return source_of(open_file(path, reading), named(reading, path));
}

std::vector<std::string> predict(const Model& model, const fs::path& input, const fs::path& output,
                                 const std::string& ending, const PredictOptions& options,
                                 const ReadOptions& reading) {
  const Held opened = open_file(input, reading);
  std::vector<std::string> warnings;
  write_file(output, [&](const std::function<void(std::string_view)>& write) {
    const Held writer = in_python([&] {
      const auto sink = nb::cpp_function([&write](const nb::bytes& bytes) {
        write({bytes.c_str(), bytes.size()});
      });
      return hold(nb::module_::import_("saltus._formats")
                      .attr("open_writer")(ending, sink, *opened, model));
    });
    const auto add = [&](const PredictedRows& rows) {
      const Predictions& own = rows.predictions;
      in_python([&] {
        writer->attr("add")(
            rows.names, rows.kept, rows.cells, to_array(own.values, {own.rows, own.targets}),
            to_array(rows.numbers, {own.rows, rows.names.size() - rows.kept.size() - own.targets}));
      });
    };
    warnings = model.predict_rows(*source_of(opened, named(reading, input)), add, options,
                                  is_text(opened));
    in_python([&] { writer->attr("close")(); });
  });
  return warnings;
}

std::string playground() {
  return in_python([] {
    return nb::cast<std::string>(nb::module_::import_("saltus._playground").attr("page")());
  });
}

int run_command(const std::vector<nb::bytes>& given) {
  std::vector<std::string> words;
  words.reserve(given.size());
  for (const nb::bytes& word : given) words.emplace_back(word.c_str());
  static constexpr cli::Formats kFormats{open, predict, playground};
  return without_gil([&] { return cli::run(words, &kFormats); });
}

}  // namespace

void bind_command(nb::module_& module) { module.def("run_command", run_command); }

}  // namespace saltus::python
