// The engine itself, for the classes that stand in for scikit-learn's.
#include "engine.h"

#include <algorithm>

#include "base/cores.h"
#include "base/fail.h"
#include "bindings.h"

namespace saltus::python {
namespace {

template <class T>
using Array = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

void require(bool holds, const char* what) {
  if (!holds) fail("{} do not fit the network's shape.", what);
}

template <class T>
std::vector<T> to_vector(const Array<T>& array) {
  return {array.data(), array.data() + array.size()};
}

template <class T>
nb::object to_flat_array(std::vector<T> values) {
  const std::size_t size = values.size();
  return to_array(std::move(values), {size});
}

Shape make_shape(const std::vector<std::size_t>& widths, Activation hidden, Activation output) {
  Shape shape{widths.at(0)};
  for (std::size_t l = 1; l + 1 < widths.size(); ++l)
    shape.layers.push_back(hidden_layer(widths[l], hidden));
  shape.layers.push_back({widths.back(), output});
  check_shape(shape, 1);
  return shape;
}

// Dense or sparse rows, and perhaps their targets and weights. The arrays are borrowed.
template <class T>
struct Rows {
  Inputs<T> inputs(const Shape& shape) const {
    if (!starts) {
      require(values.size() == count * shape.inputs, "the rows");
      return {values.data()};
    }
    const std::span ends(starts->data(), starts->size());
    const auto is_column = [&](std::int32_t column) {
      return column >= 0 && std::cmp_less(column, shape.inputs);
    };
    require(ends.size() == count + 1 && ends[0] >= 0 && std::is_sorted(ends.begin(), ends.end()) &&
                columns &&
                std::cmp_less_equal(ends.back(), std::min(values.size(), columns->size())) &&
                std::all_of(columns->data(), columns->data() + ends.back(), is_column),
            "the sparse rows");
    return {values.data(), starts->data(), columns->data()};
  }

  std::size_t count;
  Array<T> values;
  std::optional<Array<std::int64_t>> starts;
  std::optional<Array<std::int32_t>> columns;
};

template <class T>
nb::object forward(const Rows<T>& rows, const Shape& shape, const Array<T>& parameters,
                   int threads) {
  require(parameters.size() == parameter_count(shape), "the weights");
  std::vector<T> outputs(rows.count * shape.outputs());
  without_gil([&] {
    const Inputs<T> inputs = rows.inputs(shape);
    const auto predictor = make_predictor<T>(shape, {parameters.data(), parameters.size()});
    Workers workers(useful_threads(rows.count, parameters.size(), threads));
    workers.run(workers.threads(), [&](std::size_t part) {
      const std::size_t first = rows.count * part / workers.threads();
      const std::size_t count = rows.count * (part + 1) / workers.threads() - first;
      predictor->forward(inputs, first, count, shape.layers.size() - 1,
                         outputs.data() + first * shape.outputs(), *predictor->scratch(count));
    });
  });
  return to_array(std::move(outputs), {rows.count, shape.outputs()});
}

// A learner with its rows and its threads, for the length of one fit.
template <class T>
class Session {
 public:
  Session(const Rows<T>& rows, const Array<T>& targets, const std::optional<Array<T>>& weights,
          const Shape& shape, const Objective& objective, const Descent& descent, int threads)
      : rows_(rows),
        targets_(targets),
        weights_(weights),
        size_(parameter_count(shape)),
        examples_{rows.inputs(shape), targets.data(), weights ? weights->data() : nullptr,
                  rows.count},
        learner_(make_learner<T>(shape, objective, descent, {})),
        workers_(thread_count(threads)) {
    require(targets.size() == rows.count * target_count(shape) &&
                (!weights || weights->size() == rows.count),
            "the targets");
  }

  void restore(const Array<T>& parameters, const Array<T>& first, const Array<T>& second,
               std::uint64_t steps) {
    require(parameters.size() == size_ && first.size() == second.size() &&
                (first.size() == 0 || first.size() == size_),
            "the weights");
    learner_->restore({to_vector(parameters), to_vector(first), to_vector(second), steps});
  }

  nb::tuple moments() const {
    LearnerState<T> state = learner_->state();
    return nb::make_tuple(to_flat_array(std::move(state.first_moments)),
                          to_flat_array(std::move(state.second_moments)), state.steps);
  }

  nb::object parameters() const { return to_flat_array(learner_->parameters()); }

  double train(const Array<std::uint32_t>& order, double rate, double dropout, std::uint64_t seed) {
    const Epoch epoch{checked(order),
                      [=](std::uint64_t /*step*/) {
                        return Pace{rate, 0, dropout};
                      },
                      Random(seed), signal_watch()};
    const double mean =
        without_gil([&] { return learner_->train(examples_, epoch, workers_).loss; });
    if (PyErr_Occurred() != nullptr) throw Interrupted();
    return mean;
  }

  double loss(const Array<std::uint32_t>& rows) {
    return without_gil([&] { return learner_->loss(examples_, checked(rows), workers_); });
  }

  nb::tuple gradient(const Array<std::uint32_t>& rows) {
    std::vector<T> slopes(size_);
    const double value =
        without_gil([&] { return learner_->gradient(examples_, checked(rows), slopes, workers_); });
    return nb::make_tuple(value, to_flat_array(std::move(slopes)));
  }

 private:
  RowSpan checked(const Array<std::uint32_t>& rows) const {
    const RowSpan span(rows.data(), rows.size());
    require(!span.empty() && *std::max_element(span.begin(), span.end()) < rows_.count,
            "the row numbers");
    return span;
  }

  Rows<T> rows_;
  Array<T> targets_;
  std::optional<Array<T>> weights_;
  std::size_t size_;
  Examples<T> examples_;
  std::unique_ptr<Learner<T>> learner_;
  Workers workers_;
};

template <class T>
void bind_precision(nb::module_& module, const char* rows_name, const char* session_name) {
  using namespace nb::literals;
  nb::class_<Rows<T>>(module, rows_name)
      .def(nb::init<std::size_t, Array<T>, std::optional<Array<std::int64_t>>,
                    std::optional<Array<std::int32_t>>>(),
           "count"_a, "values"_a, "starts"_a = nb::none(), "columns"_a = nb::none())
      .def("forward", forward<T>)
      .def(
          "session",
          [](const Rows<T>& rows, const Array<T>& targets, const std::optional<Array<T>>& weights,
             const Shape& shape, const Objective& objective, const Descent& descent, int threads) {
            return new Session<T>(rows, targets, weights, shape, objective, descent, threads);
          },
          "targets"_a, "weights"_a.none(), "shape"_a, "objective"_a, "descent"_a, "threads"_a);
  nb::class_<Session<T>>(module, session_name)
      .def("restore", &Session<T>::restore)
      .def("moments", &Session<T>::moments)
      .def("parameters", &Session<T>::parameters)
      .def("train", &Session<T>::train)
      .def("loss", &Session<T>::loss)
      .def("gradient", &Session<T>::gradient);
}

}  // namespace

void bind_engine(nb::module_& module) {
  nb::class_<Shape>(module, "Shape").def(nb::new_(&make_shape));
  nb::class_<Objective>(module, "Objective")
      .def(nb::new_([](Loss loss, double report_scale, double penalty) {
        return Objective{.loss = loss,
                         .over_total_weight = true,
                         .report_scale = report_scale,
                         .penalty = penalty};
      }));
  nb::class_<Descent>(module, "Descent")
      .def(nb::new_([](Optimizer optimizer, double momentum, bool nesterov, double beta2,
                       double epsilon, std::size_t batch) {
        return Descent{
            optimizer, momentum, nesterov, beta2, epsilon, 0, std::max<std::size_t>(batch, 1)};
      }));
  bind_precision<float>(module, "Rows32", "Session32");
  bind_precision<double>(module, "Rows64", "Session64");
}

}  // namespace saltus::python
