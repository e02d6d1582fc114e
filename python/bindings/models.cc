// Training, and what a model can do.
#include <nanobind/stl/filesystem.h>

#include "bindings.h"
#include "model/model_data.h"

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

Model fit(const Table& table, const nb::dict& values, const Table* validation,
          const nb::object& callback, const nb::object& cluster) {
  TrainOptions options = train_options(values);
  options.validation_table = validation;
  options.record_gradients = true;  // for a later report
  if (!callback.is_none()) {
    options.on_epoch = [&callback](const EpochReport& report) {
      const nb::gil_scoped_acquire gil;
      const nb::object answer = callback(epoch_dict(report));
      return answer.is_none() || nb::bool_(answer);
    };
  }
  const Dispatch dispatch = dispatch_through(cluster);
  return without_gil([&] { return train_each({&table, 1}, options, dispatch)[0]; });
}

nb::tuple predict(const Model& model, const Table& table, std::optional<double> threshold,
                  const nb::dict& run) {
  const TrainOptions given = train_options(run);
  const PredictOptions options{.threshold = threshold,
                               .threads = given.threads,
                               .interrupted = given.interrupted,
                               .device = given.device};
  Predictions result = without_gil([&] { return model.predict(table, options); });
  return nb::make_tuple(to_array(std::move(result.values), {result.rows, result.targets}),
                        to_array(std::move(result.probabilities), {result.rows, result.classes}),
                        result.warnings);
}

nb::object hidden(const Model& model, const Table& table, std::size_t layer) {
  std::vector<float> values = without_gil([&] { return model.hidden(table, layer); });
  const std::size_t units = values.size() / std::max<std::size_t>(table.rows, 1);
  return to_array(std::move(values), {table.rows, units});
}

// Every column of X in training, used or not.
Names inputs(const Model& model) {
  Names names;
  for (const SchemaColumn& column : model.data().schema.columns) {
    if (!column.is_target && !column.is_weight) names.push_back(column.name);
  }
  return names;
}

}  // namespace

void bind_models(nb::module_& module) {
  using namespace nb::literals;
  const nb::call_guard<nb::gil_scoped_release> unlocked;
  nb::class_<Model>(module, "Model")
      .def_prop_ro("task", &Model::task)
      .def_prop_ro("targets", &Model::targets)
      .def_prop_ro("inputs", inputs)
      .def_prop_ro("named", [](const Model& model) { return model.data().schema.has_header; })
      .def_prop_ro("missing", [](const Model& model) { return model.data().schema.missing; })
      .def_prop_ro("options", [](const Model& model) { return options_dict(model.options()); })
      .def_prop_ro("summary", [](const Model& model) { return json_of(model); })
      .def_prop_ro("history", history)
      .def_prop_ro(
          "has_numeric_labels",
          [](const Model& model) { return model.data().target.columns[0].has_numeric_labels; })
      .def("labels", &Model::labels)
      .def("predict", predict, "table"_a, "threshold"_a.none(), "run"_a)
      .def("hidden", hidden)
      .def("export", export_model, unlocked)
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
