#include <algorithm>

#include "cpu/pass.h"
#include "cpu/subnormals.h"
#include "engine.h"

namespace saltus {
namespace {

template <class T>
class CpuPredictor final : public Predictor<T> {
  using Scratch = typename Predictor<T>::Scratch;

 public:
  CpuPredictor(const Shape& shape, std::span<const T> parameters)
      : layout_(shape), parameters_(layout_.pack(parameters)) {}

  std::unique_ptr<Scratch> scratch(std::size_t rows) const override {
    return std::make_unique<CpuScratch>(layout_, rows);
  }

  void forward(const Inputs<T>& inputs, std::size_t first, std::size_t count, std::size_t layer,
               T* out, Scratch& scratch) const override {
    const cpu::FlushSubnormals flush;
    cpu::Pass<T>& pass = static_cast<CpuScratch&>(scratch).pass;
    const std::size_t units = layout_.shape.layers[layer].units;
    for (std::size_t done = 0; done < count; done += pass.capacity()) {
      pass.load(inputs, first + done, std::min(pass.capacity(), count - done));
      pass.predict(parameters_.data(), layer, out + done * units);
    }
  }

 private:
  struct CpuScratch final : Scratch {
    CpuScratch(const cpu::Layout<T>& layout, std::size_t rows)
        : pass(layout, rows, cpu::Use::predicting) {}
    cpu::Pass<T> pass;
  };

  cpu::Layout<T> layout_;
  cpu::Buffer<T> parameters_;
};

}  // namespace

template <class T>
std::unique_ptr<Predictor<T>> make_predictor(const Shape& shape, std::span<const T> parameters) {
  return std::make_unique<CpuPredictor<T>>(shape, parameters);
}

template <class T>
void evaluate_activation(Activation activation, double leaky_slope, std::span<const T> points,
                         std::span<T> values, std::span<T> derivatives) {
  const cpu::Kernels<T>& kernel = cpu::kernels<T>();
  // Softmax runs down a column, so it takes one point to a row; the others take them all in one.
  const bool is_softmax = activation == Activation::softmax;
  const std::size_t step = is_softmax ? kernel.padding : 1;
  const std::size_t size = cpu::round_up(points.size() * step, kernel.padding);
  cpu::Buffer<T> in(size);
  cpu::Buffer<T> out(size);
  cpu::Buffer<T> slopes(size);
  for (std::size_t i = 0; i < points.size(); ++i) in[i * step] = points[i];
  const cpu::Extent extent = is_softmax ? cpu::Extent{points.size(), step} : cpu::Extent{1, size};
  kernel.activate(activation, static_cast<T>(leaky_slope),
                  {in.data(), out.data(), slopes.data(), extent.columns, extent});
  for (std::size_t i = 0; i < points.size(); ++i) {
    const T value = values[i] = out[i * step];
    derivatives[i] = is_softmax ? value * (1 - value) : slopes[i];
  }
}

template <class T>
bool standardise(const Cells<T>& cells, float* out, std::size_t out_stride) {
  return cpu::kernels<T>().standardise(cells, {out, out_stride});
}

std::string instruction_set() { return cpu::kernels<float>().name; }

template bool standardise(const Cells<float>&, float*, std::size_t);
template bool standardise(const Cells<double>&, float*, std::size_t);
template std::unique_ptr<Predictor<float>> make_predictor(const Shape&, std::span<const float>);
template std::unique_ptr<Predictor<double>> make_predictor(const Shape&, std::span<const double>);
template void evaluate_activation(Activation, double, std::span<const float>, std::span<float>,
                                  std::span<float>);
template void evaluate_activation(Activation, double, std::span<const double>, std::span<double>,
                                  std::span<double>);

}  // namespace saltus
