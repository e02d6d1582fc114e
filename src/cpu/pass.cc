#include "cpu/pass.h"

#include <algorithm>

namespace saltus::cpu {
namespace {

constexpr std::size_t kLeastTurnedWidth = 128;
constexpr std::size_t kTurnedBand = 64;  // of units

// Small networks keep a block's activations in L1. Large ones cannot, and do better to use each
// weight on many rows once it is fetched.
template <class T>
std::size_t block_rows(const Layout<T>& layout) {
  return layout.size * sizeof(T) <= 16384 ? 48 : 144;
}

bool is_relu(const Layer& layer) { return layer.activation == Activation::relu && !layer.blended; }

// Elsewhere the deltas of what enters a layer replace its values, which are then still in cache.
bool needs_own_deltas(const Shape& shape, std::size_t layer, Use use) {
  return use == Use::deferring || (layer > 0 && is_relu(shape.layers[layer - 1]) &&
                                   shape.layers[layer].units > kMostDepthInPlace);
}

template <class T>
void prefetch_row(const T* row, std::size_t count) {
  // The processor's own prefetcher takes over in a long row.
  const std::size_t end = std::min(count, 8 * kCacheLine / sizeof(T));
  for (std::size_t i = 0; i < end; i += kCacheLine / sizeof(T)) __builtin_prefetch(row + i, 0, 2);
  __builtin_prefetch(row + end - 1, 0, 2);
}

}  // namespace

template <class T>
Pass<T>::Pass(const Layout<T>& layout, std::size_t most_rows, Use use)
    : layout_(layout),
      kernel_(layout.kernel),
      trains_(use != Use::predicting),
      capacity_(std::clamp<std::size_t>(most_rows, 1, block_rows(layout))),
      stages_(layout.layers.size() + 1),
      offsets_(capacity_),
      head_stride_(stride_for<T>(layout.pad(capacity_))) {
  const Shape& shape = layout.shape;
  for (std::size_t s = 0; s < stages_.size(); ++s) {
    Stage& stage = stages_[s];
    stage.width = shape.fan_in(s);
    stage.padded = layout.pad(stage.width);
    const bool is_embedded = s == 0 && shape.embedding;
    stage.stride = stride_for<T>(layout.pad(stage.width + (is_embedded ? kernel_.padding : 1)));
    const std::size_t size = round_up(capacity_, 4) * stage.stride + kernel_.padding;
    const bool is_output = s + 1 == stages_.size();
    if (!is_output) stage.values.resize(size);
    if (trains_ && !is_output)
      turned_.resize(
          std::max(turned_.size(), std::min(kTurnedBand, shape.fan_in(s + 1)) * stage.stride));
    if (s > 0 && shape.layers[s - 1].blended) stage.sums.resize(size);
    if (s > 0 && trains_ && !is_output) stage.slopes.resize(size);
    if (is_output || (trains_ && needs_own_deltas(shape, s, use))) stage.kept.resize(size);
    stage.deltas = stage.kept.empty() ? stage.values.data() : stage.kept.data();
  }
  if (shape.embedding) embedder_.emplace(layout, capacity_, stages_[0].stride);
  inputs_ =
      embedder_ ? embedder_->inputs() : Matrix<T>{stages_[0].values.data(), stages_[0].stride};
  const std::size_t head_size = round_up(shape.outputs(), 4) * head_stride_;
  head_sums_.resize(head_size);
  head_values_.resize(head_size);
  if (!trains_) return;
  head_slopes_.resize(head_size);
  targets_.resize(head_size);
  weights_.resize(head_stride_);
}

template <class T>
template <class Rows>
void Pass<T>::load_inputs(const Inputs<T>& inputs, std::size_t count, const Rows& row_at) {
  const auto [values, starts, columns] = inputs;
  const Matrix<T> to = inputs_;
  const std::size_t width = layout_.shape.inputs;
  rows_ = count;
  if (starts == nullptr) {
    for (std::size_t r = 0; r < count; ++r) copy_row(values + row_at(r) * width, width, to.row(r));
    return;
  }
  for (std::size_t r = 0; r < count; ++r) {
    std::fill_n(to.row(r), width, T{0});
    for (auto i = starts[row_at(r)]; i < starts[row_at(r) + 1]; ++i)
      to.row(r)[columns[i]] += values[i];
  }
}

template <class T>
void Pass<T>::load(const Inputs<T>& inputs, std::size_t first, std::size_t count) {
  load_inputs(inputs, count, [first](std::size_t r) { return first + r; });
}

template <class T>
void Pass<T>::load(const Examples<T>& examples, RowSpan rows, RowSpan upcoming) {
  const std::size_t width = layout_.shape.inputs;
  const std::size_t targets = target_count(layout_.shape);
  load_inputs(examples.inputs, rows.size(), [rows](std::size_t r) { return rows[r]; });
  for (std::size_t t = 0; t < targets; ++t) {
    for (std::size_t r = 0; r < rows_; ++r)
      targets_[t * head_stride_ + r] = examples.targets[rows[r] * targets + t];
  }
  for (std::size_t r = 0; r < rows_; ++r)
    weights_[r] = examples.weights != nullptr ? examples.weights[rows[r]] : 1;
  for (std::size_t r = rows_; (r & (kernel_.padding - 1)) != 0; ++r) weights_[r] = 0;
  if (examples.inputs.starts != nullptr) return;
  for (const std::size_t row : upcoming) {
    prefetch_row(examples.inputs.values + row * width, width);
    __builtin_prefetch(examples.targets + row * targets, 0, 2);
  }
}

// Makes what enters a layer whole.
template <class T>
void Pass<T>::complete(const T* parameters, std::size_t layer) {
  Stage& in = stages_[layer];
  if (layer == 0 && embedder_) embedder_->forward(parameters, rows_, in.values.data());
  for (std::size_t r = 0; r < rows_; ++r) in.values[r * in.stride + in.width] = 1;
}

template <class T>
void Pass<T>::sum(const T* parameters, std::size_t layer, T* sums, Epilogue<T> epilogue) {
  Stage& in = stages_[layer];
  const Stage& out = stages_[layer + 1];
  complete(parameters, layer);
  kernel_.multiply({.a = in.values.data(),
                    .a_row = in.stride,
                    .a_step = 1,
                    .b = layout_.layers[layer].weights.in(parameters),
                    .c = {sums, out.stride},
                    .extent = {rows_, out.padded},
                    .depth = in.width + (layout_.shape.bias ? 1 : 0),
                    .epilogue = epilogue});
}

template <class T>
void Pass<T>::run_hidden(const T* parameters, std::size_t layer, Noise<T>& noise) {
  const Layer& spec = layout_.shape.layers[layer];
  Stage& out = stages_[layer + 1];
  const Units<T> units{.sums = spec.blended ? out.sums.data() : out.values.data(),
                       .values = out.values.data(),
                       .slopes = trains_ ? out.slopes.data() : nullptr,
                       .stride = out.stride,
                       .extent = {rows_, out.padded}};
  // A bare ReLU needs no pass of its own, and no slopes: its values tell them.
  out.is_bare = is_relu(spec) && noise.rate == 0;
  sum(parameters, layer, units.sums, {out.is_bare ? Epilogue<T>::rectify : Epilogue<T>::none});
  if (out.is_bare) return;
  kernel_.activate(spec.activation, static_cast<T>(layout_.shape.leaky_slope), units);
  if (!spec.blended && noise.rate == 0) return;
  for (std::size_t r = 0; r < rows_ && noise.rate > 0; ++r) {
    offsets_[r] = noise.random.below(Noise<T>::kOffsets);
  }
  const T* amounts = spec.blended ? parameters + layout_.layers[layer].blend.offset : nullptr;
  kernel_.blend_and_drop(amounts, {noise.rate, noise.table, offsets_.data()}, units);
}

template <class T>
Units<T> Pass<T>::run_to_head(const T* parameters, Noise<T>& noise) {
  const std::size_t last = layout_.layers.size() - 1;
  for (std::size_t layer = 0; layer < last; ++layer) run_hidden(parameters, layer, noise);
  const Stage& in = stages_[last];
  Stage& out = stages_.back();
  const Matrix<T> head{head_sums_.data(), head_stride_};
  if (layout_.is_turned(last)) {
    const LayerSlots& slots = layout_.layers[last];
    complete(parameters, last);
    kernel_.multiply_rows(slots.weights.in(parameters), {in.values.data(), in.stride},
                          layout_.shape.bias ? parameters + slots.biases.offset : nullptr, head,
                          {out.width, rows_}, in.padded);
  } else {
    sum(parameters, last, out.deltas, {});
    kernel_.transpose({out.deltas, out.stride}, head, {round_up(rows_, 4), round_up(out.width, 4)});
  }
  return {.sums = head_sums_.data(),
          .values = head_values_.data(),
          .slopes = trains_ ? head_slopes_.data() : nullptr,
          .stride = head_stride_,
          .extent = {out.width, layout_.pad(rows_)}};
}

template <class T>
void Pass<T>::predict(const T* parameters, std::size_t layer, T* out) {
  const Shape& shape = layout_.shape;
  const Stage& stage = stages_[layer + 1];
  Noise<T> none;
  if (layer + 1 < shape.layers.size()) {
    for (std::size_t l = 0; l <= layer; ++l) run_hidden(parameters, l, none);
    for (std::size_t r = 0; r < rows_; ++r) {
      std::copy_n(&stage.values[r * stage.stride], stage.width, out + r * stage.width);
    }
    return;
  }
  const Units<T> head = run_to_head(parameters, none);
  kernel_.activate(shape.layers.back().activation, static_cast<T>(shape.leaky_slope), head);
  for (std::size_t unit = 0; unit < stage.width; ++unit) {
    for (std::size_t r = 0; r < rows_; ++r) {
      // Adding sum × 0 makes an overflow NaN, where the activation's clamp would hide it.
      const std::size_t i = unit * head_stride_ + r;
      out[r * stage.width + unit] = head.values[i] + head.sums[i] * 0;
    }
  }
}

template <class T>
double Pass<T>::loss(const T* parameters, const Objective& objective, T scale, Noise<T>& noise) {
  const Head<T> head{.activation = layout_.shape.layers.back().activation,
                     .leaky_slope = static_cast<T>(layout_.shape.leaky_slope),
                     .units = run_to_head(parameters, noise),
                     .targets = targets_.data(),
                     .weights = weights_.data()};
  return kernel_.loss(head, objective, scale);
}

template <class T>
void Pass<T>::weigh_rows(std::size_t layer, std::size_t first, std::size_t count, Matrix<T> to,
                         bool accumulate) const {
  const Stage& in = stages_[layer];
  const Stage& out = stages_[layer + 1];
  kernel_.multiply({.a = &in.values[first],
                    .a_row = 1,
                    .a_step = in.stride,
                    .b = {out.deltas, out.stride},
                    .c = to,
                    .extent = {count, out.padded},
                    .depth = rows_,
                    .accumulate = accumulate});
}

// The gradient of a layer's weights and biases.
template <class T>
void Pass<T>::weigh(std::size_t layer, Matrix<T> gradient, bool accumulate) {
  const Stage& in = stages_[layer];
  const Stage& out = stages_[layer + 1];
  const std::size_t height = in.width + (layout_.shape.bias ? 1 : 0);
  // The product skips only its left factor's zeros. So deltas that have more of them go on the
  // left, and the result is turned round.
  const bool has_zeros = out.is_bare && !in.is_bare && in.width >= kLeastTurnedWidth &&
                         rows_ >= kTurnedBand && !accumulate;
  if (!has_zeros) return weigh_rows(layer, 0, height, gradient, accumulate);
  for (std::size_t first = 0; first < out.width; first += kTurnedBand) {
    const std::size_t units = std::min(kTurnedBand, out.width - first);
    const Matrix<T> turned{turned_.data(), in.stride};
    kernel_.multiply({.a = &out.deltas[first],
                      .a_row = 1,
                      .a_step = out.stride,
                      .b = {in.values.data(), in.stride},
                      .c = turned,
                      .extent = {units, layout_.pad(height)},
                      .depth = rows_});
    kernel_.transpose(turned, {gradient.data + first, gradient.stride}, {units, height});
  }
}

// The same for a turned output layer. A bias's part lands in its row's padding, which must stay
// zero.
template <class T>
void Pass<T>::weigh_turned(T* gradient, bool accumulate) {
  const Stage& in = stages_[stages_.size() - 2];
  const LayerSlots& slots = layout_.layers.back();
  const Matrix<T> weights = slots.weights.in(gradient);
  const std::size_t units = stages_.back().width;
  kernel_.multiply({.a = head_sums_.data(),
                    .a_row = head_stride_,
                    .a_step = 1,
                    .b = {in.values.data(), in.stride},
                    .c = weights,
                    .extent = {units, layout_.pad(in.width + 1)},
                    .depth = rows_,
                    .accumulate = accumulate});
  T* biases = gradient + slots.biases.offset;
  for (std::size_t unit = 0; unit < units; ++unit) {
    const T part = weights.row(unit)[in.width];
    std::fill(weights.row(unit) + in.width, weights.row(unit) + layout_.pad(in.width + 1), T{0});
    if (layout_.shape.bias) biases[unit] = accumulate ? biases[unit] + part : part;
  }
}

// Carries the deltas of `layer` back to the layer before it.
template <class T>
void Pass<T>::propagate(const T* parameters, const T* transposed, std::size_t layer, T* gradient,
                        bool accumulate) {
  Stage& in = stages_[layer];
  const Stage& out = stages_[layer + 1];
  const bool blended = layer > 0 && layout_.shape.layers[layer - 1].blended;
  const Matrix<T> deltas{in.deltas, in.stride};
  const LayerSlots& slots = layout_.layers[layer];
  const bool is_turned = layout_.is_turned(layer);
  kernel_.multiply({.a = is_turned ? head_sums_.data() : out.deltas,
                    .a_row = is_turned ? 1 : out.stride,
                    .a_step = is_turned ? head_stride_ : 1,
                    .b = is_turned ? slots.weights.in(parameters) : slots.transposed.in(transposed),
                    .c = deltas,
                    .extent = {rows_, in.padded},
                    .depth = out.width,
                    .epilogue = blended || layer == 0 ? Epilogue<T>{}
                                : in.is_bare ? Epilogue<T>{Epilogue<T>::gate, in.values.data()}
                                             : Epilogue<T>{Epilogue<T>::scale, in.slopes.data()}});
  if (!blended) return;
  T* amounts = gradient + layout_.layers[layer - 1].blend.offset;
  if (!accumulate) std::fill_n(amounts, in.padded, T{0});
  kernel_.chain(deltas, in.sums.data(), {in.slopes.data(), in.stride}, amounts, {rows_, in.padded});
}

template <class T>
void Pass<T>::backward(const T* parameters, const T* transposed, T* gradient, bool accumulate,
                       bool defers) {
  const Stage& last = stages_.back();
  if (!layout_.is_turned(layout_.layers.size() - 1)) {
    kernel_.transpose({head_sums_.data(), head_stride_}, {last.deltas, last.stride},
                      {round_up(last.width, 4), round_up(rows_, 4)});
  }
  for (std::size_t layer = layout_.layers.size(); layer-- > 0;) {
    if (layout_.is_turned(layer)) {
      weigh_turned(gradient, accumulate);
    } else if (!defers) {
      weigh(layer, layout_.layers[layer].weights.in(gradient), accumulate);
    }
    if (layer > 0 || embedder_) propagate(parameters, transposed, layer, gradient, accumulate);
  }
  if (!embedder_) return;
  if (!accumulate) std::fill_n(gradient, layout_.layers[0].weights.offset, T{0});
  embedder_->backward(parameters, rows_, stages_[0].deltas, gradient);
}

template class Pass<float>;
template class Pass<double>;

}  // namespace saltus::cpu
