#include "saltus/mlp.h"

#include <algorithm>

#include "base/cores.h"
#include "base/fail.h"
#include "engine.h"

namespace saltus {
namespace {

void require(bool holds, const char* what) {
  if (!holds) fail("{} do not fit the network's shape.", what);
}

Shape shape_of(const MlpShape& given) {
  Shape shape{given.widths.at(0)};
  for (std::size_t l = 1; l + 1 < given.widths.size(); ++l)
    shape.layers.push_back(hidden_layer(given.widths[l], given.hidden));
  shape.layers.push_back({given.widths.back(), given.output});
  check_shape(shape, 1);
  return shape;
}

template <class T>
Inputs<T> inputs_of(const MlpRows<T>& rows, const Shape& shape) {
  const auto& [count, values, starts, columns] = rows;
  if (starts.empty()) {
    require(values.size() == count * shape.inputs, "the rows");
    return {values.data()};
  }
  const auto is_column = [&](std::int32_t c) { return c >= 0 && std::cmp_less(c, shape.inputs); };
  require(starts.size() == count + 1 && starts[0] >= 0 && std::ranges::is_sorted(starts) &&
              std::cmp_less_equal(starts.back(), std::min(values.size(), columns.size())) &&
              std::ranges::all_of(columns.first(starts.back()), is_column),
          "the sparse rows");
  return {values.data(), starts.data(), columns.data()};
}

}  // namespace

template <class T>
std::vector<T> mlp_forward(const MlpShape& given, std::span<const T> parameters,
                           const MlpRows<T>& rows, int threads) {
  const Shape shape = shape_of(given);
  require(parameters.size() == parameter_count(shape), "the weights");
  const Inputs<T> inputs = inputs_of(rows, shape);
  const auto predictor = make_predictor<T>(shape, parameters);
  std::vector<T> outputs(rows.count * shape.outputs());
  Workers workers(useful_threads(rows.count, parameters.size(), threads));
  workers.run(workers.threads(), [&](std::size_t part) {
    const std::size_t first = rows.count * part / workers.threads();
    const std::size_t count = rows.count * (part + 1) / workers.threads() - first;
    predictor->forward(inputs, first, count, shape.layers.size() - 1,
                       outputs.data() + first * shape.outputs(), *predictor->scratch(count));
  });
  return outputs;
}

template <class T>
struct MlpLearner<T>::Parts {
  Rows checked(Rows rows) const {
    require(!rows.empty() && std::ranges::max(rows) < examples.rows, "the row numbers");
    return rows;
  }

  std::size_t parameters;
  Examples<T> examples;
  std::unique_ptr<Learner<T>> learner;
  Workers workers;
};

template <class T>
MlpLearner<T>::MlpLearner(const MlpShape& given, const MlpSettings& s, const MlpRows<T>& rows,
                          std::span<const T> targets, std::span<const T> weights) {
  const Shape shape = shape_of(given);
  require(targets.size() == rows.count * target_count(shape) &&
              (weights.empty() || weights.size() == rows.count),
          "the targets");
  const Objective objective{.loss = s.loss,
                            .over_total_weight = true,
                            .report_scale = s.report_scale,
                            .penalty = s.penalty};
  const std::size_t batch = std::max<std::size_t>(s.batch_size, 1);
  const OptimizerSettings optimizer{s.optimizer, s.momentum, s.nesterov, s.beta2,
                                    s.epsilon,   0,          batch};
  const T* each = weights.empty() ? nullptr : weights.data();
  parts_.reset(new Parts{parameter_count(shape),
                         {inputs_of(rows, shape), targets.data(), each, rows.count},
                         make_learner<T>(shape, objective, optimizer, {}),
                         Workers(thread_count(s.threads))});
}

template <class T>
MlpLearner<T>::~MlpLearner() = default;

template <class T>
void MlpLearner<T>::restore(MlpState<T> state) {
  const std::size_t moments = state.first_moments.size();
  require(state.parameters.size() == parts_->parameters && moments == state.second_moments.size() &&
              (moments == 0 || moments == parts_->parameters),
          "the weights");
  parts_->learner->restore(state);
}

template <class T>
MlpState<T> MlpLearner<T>::state() const {
  return parts_->learner->state();
}

template <class T>
std::vector<T> MlpLearner<T>::parameters() const {
  return parts_->learner->parameters();
}

template <class T>
double MlpLearner<T>::train(Rows order, double rate, double dropout, std::uint64_t seed,
                            const std::function<bool()>& should_stop) {
  const auto rates = [=](std::uint64_t /*step*/) { return StepRates{rate, 0, dropout}; };
  const Epoch epoch{parts_->checked(order), rates, Random(seed), should_stop};
  return parts_->learner->train(parts_->examples, epoch, parts_->workers).loss;
}

template <class T>
double MlpLearner<T>::loss(Rows rows) {
  return parts_->learner->loss(parts_->examples, parts_->checked(rows), parts_->workers);
}

template <class T>
double MlpLearner<T>::gradient(Rows rows, std::vector<T>& gradient) {
  gradient.resize(parts_->parameters);
  return parts_->learner->gradient(parts_->examples, parts_->checked(rows), gradient,
                                   parts_->workers);
}

template class MlpLearner<float>;
template class MlpLearner<double>;
template std::vector<float> mlp_forward(const MlpShape&, std::span<const float>,
                                        const MlpRows<float>&, int);
template std::vector<double> mlp_forward(const MlpShape&, std::span<const double>,
                                         const MlpRows<double>&, int);

}  // namespace saltus
