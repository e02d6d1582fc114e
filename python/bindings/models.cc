// Training, and what a model can do.
#include <nanobind/stl/filesystem.h>

#include "sources.h"

namespace saltus::python {
namespace {

nb::dict epoch_dict(const EpochReport& report) {
  nb::dict values;
  values["epoch"] = report.epoch;
  values["loss"] = report.loss;
  values["validation_loss"] = report.validation_loss;
  values["learning_rate"] = report.learning_rate;
  values["seconds"] = report.seconds;
  return values;
}

nb::list history(const Model& model) {
  nb::list epochs;
  for (const EpochReport& report : model.summary().history) epochs.append(epoch_dict(report));
  return epochs;
}

TrainOptions fit_options(const nb::dict& values, const nb::object& callback,
                         const nb::object& cluster) {
  TrainOptions options = train_options(values);
  if (values.contains("on_progress"))
    options.on_progress = call_through<double>(values["on_progress"]);
  options.record_gradients = true;  // for a later report
  if (!callback.is_none()) {
    options.on_epoch = [&callback](const EpochReport& report) {
      const nb::gil_scoped_acquire gil;
      const nb::object answer = callback(epoch_dict(report));
      return answer.is_none() || nb::bool_(answer);
    };
  }
  options.dispatch = dispatch_through(cluster);
  return options;
}

Model fit(const Table& table, const nb::dict& values, const Table* validation,
          const nb::object& callback, const nb::object& cluster) {
  TrainOptions options = fit_options(values, callback, cluster);
  options.validation_table = validation;
  return without_gil([&] { return train(table, options); });
}

Model fit_source(const nb::object& table, const nb::dict& values, const nb::object& validation,
                 const nb::dict& validation_values, const nb::object& callback,
                 const nb::object& cluster) {
  TrainOptions options = fit_options(values, callback, cluster);
  options.started = std::chrono::steady_clock::now();
  const auto source = source_of(table, values);
  const auto held_out = validation.is_none() ? nullptr : source_of(validation, validation_values);
  return without_gil([&] {
    const TrainingTable rows = read_for_training(*source, options);
    const Table own = held_out ? read_like(rows.table, *held_out) : Table();
    if (held_out) options.validation_table = &own;
    return train(rows, options);
  });
}

// The parts of the summary that name options: its warnings, its findings' remedies, and why columns
// are ignored.
nb::tuple advice(const Model& model) {
  Messages remedies;
  Messages reasons;
  for (const Finding& finding : model.summary().findings) remedies.push_back(finding.remedy);
  for (const ColumnReport& column : model.summary().ignored) reasons.push_back(column.detail);
  return nb::make_tuple(with_keywords(model.summary().warnings), with_keywords(remedies),
                        with_keywords(reasons));
}

// The predictions, then their bounds or else their probabilities, then the warnings.
nb::tuple arrays_of(Predictions result, const PredictOptions& options) {
  const auto numbers =
      options.interval ? to_array(std::move(result.intervals), {result.rows, 2 * result.targets})
                       : to_array(std::move(result.probabilities), {result.rows, result.classes});
  return nb::make_tuple(to_array(std::move(result.values), {result.rows, result.targets}), numbers,
                        result.warnings);
}

nb::tuple predict_table(const Model& model, const Table& table, const nb::dict& run) {
  const PredictOptions options = predict_options(run);
  return arrays_of(without_gil([&] { return model.predict(table, options); }), options);
}

nb::tuple predict_source(const Model& model, const nb::object& table, const nb::dict& values) {
  const PredictOptions options = predict_options(values);
  const auto source = source_of(table, values);
  return arrays_of(without_gil([&] { return model.predict(*source, options); }), options);
}

nb::object contributions(const Model& model, const Table& table, std::size_t target,
                         const nb::dict& run) {
  const PredictOptions options = predict_options(run);
  return to_array(without_gil([&] { return model.contributions(table, target, options); }),
                  {table.rows, model.features().size() + 1});
}

// The held-out rows' positions, and their values or else their probabilities.
nb::tuple held_out(const Model& model) {
  const Predictions& own = model.summary().held_out;
  const auto numbers = own.classes > 0 ? to_array(own.probabilities, {own.rows, own.classes})
                                       : to_array(own.values, {own.rows, own.targets});
  return nb::make_tuple(to_array(model.summary().held_out_rows, {own.rows}), numbers);
}

std::vector<std::string> export_to(const Model& model, const std::filesystem::path& path,
                                   const nb::dict& values) {
  const ExportOptions options = export_options(values);
  return without_gil([&] { return export_model(model, path, options); });
}

nb::object hidden(const Model& model, const Table& table, std::size_t layer) {
  std::vector<float> values = without_gil([&] { return model.hidden(table, layer); });
  const std::size_t units = values.size() / std::max<std::size_t>(table.rows, 1);
  return to_array(std::move(values), {table.rows, units});
}

}  // namespace

void bind_models(nb::module_& module) {
  using namespace nb::literals;
  const nb::call_guard<nb::gil_scoped_release> unlocked;
  nb::class_<Model>(module, "Model")
      .def_prop_ro("task", &Model::task)
      .def_prop_ro("targets", &Model::targets)
      .def_prop_ro("inputs", &Model::columns)
      .def_prop_ro("features", &Model::features)
      .def_prop_ro("importance", &Model::importance)
      .def_prop_ro("held_out", held_out)
      .def_prop_ro("named", &Model::has_names)
      .def_prop_ro("given",
                   [](const Model& model) {
                     return options_dict(model.given_options(), model.given_reading());
                   })
      .def_prop_ro("advice", advice)
      .def_prop_ro("options", [](const Model& model) { return options_dict(model.options()); })
      .def_prop_ro("summary", [](const Model& model) { return json_of(model); })
      .def_prop_ro("history", history)
      .def_prop_ro("has_numeric_labels",
                   [](const Model& model) { return model.has_numeric_labels(); })
      .def("with_threshold", &Model::with_threshold)
      .def("labels", &Model::labels)
      .def("predict", predict_table)
      .def("predict_source", predict_source)
      .def("contributions", contributions)
      .def("hidden", hidden)
      .def("export", export_to)
      .def("save", &Model::save, unlocked)
      .def("__getstate__", [](const Model& model) { return bytes_of(model.to_bytes()); })
      .def("__setstate__", [](Model* model, const nb::bytes& bytes) {
        new (model) Model(Model::from_bytes({bytes.c_str(), bytes.size()}));
      });
  module.def("load", &Model::load, unlocked);
  module.def("import_model", import_model, unlocked);
  module.def("import_json", import_json, unlocked);
  module.def("train", fit, "table"_a, "options"_a, "validation"_a.none(), "callback"_a.none(),
             "dispatch"_a.none());
  module.def("train_source", fit_source, "table"_a, "options"_a, "validation"_a.none(),
             "validation_options"_a, "callback"_a.none(), "dispatch"_a.none());
  module.def("distill", [](const Model& teacher, const Table& table, const nb::dict& values) {
    const TrainOptions options = train_options(values);
    return without_gil([&] { return distill(teacher, table, options); });
  });
  module.def("begin_fit", [](const Table& table, const nb::dict& values, const Names& classes) {
    const TrainOptions options = train_options(values);
    return without_gil([&] { return partial_fit(table, options, classes); });
  });
  module.def("continue_fit", [](const Model& model, const Table& table, const nb::dict& values) {
    const TrainOptions options = train_options(values);
    return without_gil([&] { return partial_fit(model, table, options); });
  });
}

}  // namespace saltus::python
