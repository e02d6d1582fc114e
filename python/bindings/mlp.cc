// The bare perceptron, for the classes that stand in for scikit-learn's.
#include "bindings.h"

namespace saltus::python {
namespace {

template <class T>
using Array = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> span_of(const Array<T>& array) {
  return {array.data(), array.size()};
}

template <class T>
std::span<const T> span_of(const std::optional<Array<T>>& array) {
  return array ? span_of(*array) : std::span<const T>();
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

// It keeps its arrays alive.
template <class T>
struct Rows {
  MlpRows<T> view() const { return {count, span_of(values), span_of(starts), span_of(columns)}; }

  nb::object forward(const MlpShape& shape, const Array<T>& parameters, int threads) const {
    return to_array(
        without_gil([&] { return mlp_forward(shape, span_of(parameters), view(), threads); }),
        {count, shape.widths.back()});
  }

  std::size_t count;
  Array<T> values;
  std::optional<Array<std::int64_t>> starts;
  std::optional<Array<std::int32_t>> columns;
};

// A learner and the arrays that it borrows, for the length of one fit.
template <class T>
struct Session {
  void restore(const Array<T>& parameters, const Array<T>& first, const Array<T>& second,
               std::uint64_t steps) {
    learner.restore({to_vector(parameters), to_vector(first), to_vector(second), steps});
  }

  nb::tuple moments() const {
    MlpState<T> state = learner.state();
    return nb::make_tuple(to_flat_array(std::move(state.first_moments)),
                          to_flat_array(std::move(state.second_moments)), state.steps);
  }

  nb::object parameters() const { return to_flat_array(learner.parameters()); }

  double train(const Array<std::uint32_t>& order, double rate, double dropout, std::uint64_t seed) {
    const double mean = without_gil(
        [&] { return learner.train(span_of(order), rate, dropout, seed, signal_watch()); });
    if (PyErr_Occurred() != nullptr) throw Interrupted();
    return mean;
  }

  double loss(const Array<std::uint32_t>& some) {
    return without_gil([&] { return learner.loss(span_of(some)); });
  }

  nb::tuple gradient(const Array<std::uint32_t>& some) {
    std::vector<T> result;
    const double value = without_gil([&] { return learner.gradient(span_of(some), result); });
    return nb::make_tuple(value, to_flat_array(std::move(result)));
  }

  Rows<T> rows;
  Array<T> targets;
  std::optional<Array<T>> weights;
  MlpLearner<T> learner;
};

template <class T>
Session<T>* new_session(const Rows<T>& rows, const Array<T>& targets,
                        const std::optional<Array<T>>& weights, const MlpShape& shape,
                        const MlpSettings& settings) {
  return new Session<T>{
      rows, targets, weights, {shape, settings, rows.view(), span_of(targets), span_of(weights)}};
}

template <class T>
void bind_precision(nb::module_& module, const char* rows_name, const char* session_name) {
  using namespace nb::literals;
  nb::class_<Rows<T>>(module, rows_name)
      .def(nb::init<std::size_t, Array<T>, std::optional<Array<std::int64_t>>,
                    std::optional<Array<std::int32_t>>>(),
           "count"_a, "values"_a, "starts"_a = nb::none(), "columns"_a = nb::none())
      .def("forward", &Rows<T>::forward)
      .def("session", new_session<T>, "targets"_a, "weights"_a.none(), "shape"_a, "settings"_a);
  nb::class_<Session<T>>(module, session_name)
      .def("restore", &Session<T>::restore)
      .def("moments", &Session<T>::moments)
      .def("parameters", &Session<T>::parameters)
      .def("train", &Session<T>::train)
      .def("loss", &Session<T>::loss)
      .def("gradient", &Session<T>::gradient);
}

}  // namespace

void bind_mlp(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<MlpShape>(module, "Shape")
      .def(nb::init<std::vector<std::size_t>, Activation, Activation>());
  nb::class_<MlpSettings>(module, "MlpSettings")
      .def(nb::init<Loss, double, double, Optimizer, double, bool, double, double, std::size_t,
                    int>(),
           "loss"_a, "report_scale"_a, "penalty"_a, "optimizer"_a, "momentum"_a, "nesterov"_a,
           "beta2"_a, "epsilon"_a, "batch_size"_a, "threads"_a);
  bind_precision<float>(module, "Rows32", "Session32");
  bind_precision<double>(module, "Rows64", "Session64");
}

}  // namespace saltus::python
