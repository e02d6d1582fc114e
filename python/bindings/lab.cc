// The activation lab. Each call gives its result as JSON, as text and as a page.
#include "bindings.h"

namespace saltus::python {
namespace {

template <class Work>
nb::tuple views_of(const Work& work) {
  const auto result = without_gil(work);
  if constexpr (requires { to_html(result); }) {
    return nb::make_tuple(json_of(result), to_text(result), to_html(result));
  } else {
    return nb::make_tuple(json_of(result), to_text(result), "");
  }
}

Inspection inspection_of(const Model& model, const Table* table, const PredictOptions& options) {
  Inspection result = table != nullptr ? inspect(model, *table, options) : inspect(model);
  for (Finding& finding : result.findings) finding.remedy = with_keywords(finding.remedy);
  return result;
}

}  // namespace

void bind_lab(nb::module_& module) {
  using namespace nb::literals;
  module.def(
      "inspect",
      [](const Model& model, const Table* table, const nb::dict& run) {
        const PredictOptions options = predict_options(run);
        return views_of([&] { return inspection_of(model, table, options); });
      },
      "model"_a, "table"_a.none(), "run"_a);
  module.def("evaluate", [](const Model& model, const Table& table, const nb::dict& run) {
    const PredictOptions options = predict_options(run);
    const Scores scores = without_gil([&] { return model.evaluate(table, options); });
    return nb::make_tuple(json_of(scores), to_text(scores), to_html(model, scores));
  });
  module.def("explain", [](const Model& model, const Table& table, std::size_t row,
                           std::size_t target, bool backward, const nb::dict& run) {
    const PredictOptions options = predict_options(run);
    return views_of([&] {
      Explanation result = explain(model, table, row, target, options);
      if (backward) result.backward = backpropagate(model, table, row);
      return result;
    });
  });
  module.def("compare", [](const Table& table, const nb::dict& values, int seeds, int sample) {
    const TrainOptions options = train_options(values);
    return views_of([&] {
      Comparison result = compare(table, options, {seeds, sample});
      result.warnings = with_keywords(result.warnings);
      return result;
    });
  });
  module.def("describe_activations",
             [](const Names& names, const std::vector<double>& points, double leaky_slope) {
               return views_of([&] { return describe_activations(names, points, leaky_slope); });
             });
}

}  // namespace saltus::python
