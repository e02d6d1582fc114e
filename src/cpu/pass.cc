#include "cpu/pass.h"

#include <algorithm>

namespace saltus::cpu {
namespace {

constexpr std::size_t kLeastSwappedWidth = 128;
constexpr std::size_t kBandUnits = 64;
constexpr std::size_t kLeastBf16Size = 32;

bool is_relu(const Layer& layer) { return layer.activation == Activation::relu && !layer.blended; }

// Elsewhere the deltas of what enters a layer replace its values, which are then still in cache.
bool needs_own_deltas(const Shape& shape, std::size_t layer, Use use) {
  if (layer == 0) return use == Use::deferring && shape.embedding;
  return use == Use::deferring ||
         (is_relu(shape.layers[layer - 1]) && shape.layers[layer].units > kMostDepthInPlace);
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
Pass<T>::Pass(const Layout<T>& layout, std::size_t most_rows, Use use, Precision precision)
    : layout_(layout),
      kernel_(layout.kernel),
      use_(use),
      capacity_(std::clamp<std::size_t>(most_rows, 1, block_rows(layout))),
      stages_(layout.layers.size() + 1),
      head_stride_(stride_for<T>(layout.pad(capacity_))) {
  const Shape& shape = layout.shape;
  const bool trains = use != Use::predicting;
  for (std::size_t s = 0; s < stages_.size(); ++s) {
    Stage& stage = stages_[s];
    stage.width = shape.fan_in(s);
    stage.padded = layout.pad(stage.width);
    const bool is_embedded = s == 0 && shape.embedding;
    stage.stride = stride_for<T>(layout.pad(stage.width + (is_embedded ? kernel_.padding : 1)));
    const std::size_t size = round_up(capacity_, 4) * stage.stride + kernel_.padding;
    const bool is_output = s + 1 == stages_.size();
    if (!is_output) stage.values.resize(size);
    if (use == Use::training && !is_output)
      band_.resize(
          std::max(band_.size(), std::min(kBandUnits, shape.fan_in(s + 1)) * stage.stride));
    if (s > 0 && shape.layers[s - 1].blended) stage.preactivations.resize(size);
    if (s > 0 && trains && !is_output) {
      stage.derivatives.resize(size);
      stage.offsets.resize(capacity_);
    }
    if (is_output || (trains && needs_own_deltas(shape, s, use))) stage.kept.resize(size);
    stage.deltas = stage.kept.empty() ? stage.values.data() : stage.kept.data();
  }
  if (shape.embedding) embedder_.emplace(layout, capacity_, stages_[0].stride);
  inputs_ =
      embedder_ ? embedder_->inputs() : Matrix<T>{stages_[0].values.data(), stages_[0].stride};
  const std::size_t head_size = round_up(shape.outputs(), 4) * head_stride_;
  logits_.resize(head_size);
  head_values_.resize(head_size);
  if (!trains) return;
  head_derivatives_.resize(head_size);
  targets_.resize(head_size);
  weights_.resize(head_stride_);
  if (precision == Precision::bf16 && capacity_ >= kLeastBf16Size) packed_.resize(kPackedSize);
}

// Null for a layer that is too small to repay packing its factors.
template <class T>
T* Pass<T>::packed_for(std::size_t layer) const {
  const bool is_large = std::min(stages_[layer].width, stages_[layer + 1].width) >= kLeastBf16Size;
  return is_large && !packed_.empty() ? packed_.data() : nullptr;
}

template <class T>
template <class Rows>
void Pass<T>::load_inputs(const Inputs<T>& inputs, std::size_t count, const Rows& row_at) {
  const auto [values, starts, columns, overlay] = inputs;
  const Matrix<T> to = inputs_;
  const std::size_t width = layout_.shape.inputs;
  rows_ = count;
  if (starts == nullptr) {
    for (std::size_t r = 0; r < count; ++r) copy_row(values + row_at(r) * width, width, to.row(r));
    for (std::size_t r = 0; r < count && overlay.width > 0; ++r)
      overlay.apply(row_at(r), to.row(r));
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
    if (const Overlay<T>& overlay = examples.inputs.overlay; overlay.width > 0)
      prefetch_row(overlay.values + row * overlay.width, overlay.width);
    __builtin_prefetch(examples.targets + row * targets, 0, 2);
  }
}

// Slices are whole cache lines, so that no two threads write to the same line.
template <class T>
auto Pass<T>::Stage::slice(Share share) const -> Slice {
  if (share.parts == 1) return {0, padded};
  const auto edge = [&](std::size_t part) {
    return std::min(round_up(padded * part / share.parts, kCacheLine / sizeof(T)), padded);
  };
  return {edge(share.part), edge(share.part + 1) - edge(share.part)};
}

template <class T>
void Pass<T>::end_rows(Stage& stage) {
  for (std::size_t r = 0; r < rows_; ++r) stage.values[r * stage.stride + stage.width] = 1;
}

template <class T>
void Pass<T>::begin(const T* parameters, DropoutNoise<T>& noise) {
  if (embedder_) embedder_->forward(parameters, rows_, stages_[0].values.data());
  end_rows(stages_[0]);
  dropout_ = {noise.rate, noise.table};
  for (std::size_t s = 1; s + 1 < stages_.size(); ++s) {
    // A ReLU without dropout is fused into the product, and its values give its derivatives.
    stages_[s].is_fused_relu = is_relu(layout_.shape.layers[s - 1]) && noise.rate == 0;
    for (std::size_t r = 0; r < rows_ && noise.rate > 0; ++r)
      stages_[s].offsets[r] = noise.random.below(DropoutNoise<T>::kOffsets);
  }
}

template <class T>
void Pass<T>::forward(const T* parameters, std::size_t layer, Share share) {
  const Stage& in = stages_[layer];
  Stage& out = stages_[layer + 1];
  const LayerSlots& slots = layout_.layers[layer];
  if (layout_.is_transposed(layer)) {
    return kernel_.multiply_rows(slots.weights.in(parameters), {in.values.data(), in.stride},
                                 layout_.shape.bias ? parameters + slots.biases.offset : nullptr,
                                 {logits_.data(), head_stride_}, {out.width, rows_}, in.padded);
  }
  const Slice slice = out.slice(share);
  if (slice.count == 0) return;
  const bool is_output = &out == &stages_.back();
  T* preactivations = is_output                    ? out.deltas
                      : out.preactivations.empty() ? out.values.data()
                                                   : out.preactivations.data();
  kernel_.multiply({.a = in.values.data(),
                    .a_row = in.stride,
                    .a_step = 1,
                    .b = slots.weights.in(parameters + slice.first),
                    .c = {preactivations + slice.first, out.stride},
                    .extent = {rows_, slice.count},
                    .depth = in.width + (layout_.shape.bias ? 1 : 0),
                    .epilogue = {out.is_fused_relu ? Epilogue<T>::rectify : Epilogue<T>::none},
                    .packed = packed_for(layer)});
  if (is_output) return;
  if (!out.is_fused_relu) activate(parameters, layer, slice);
  if (slice.first + slice.count == out.padded) end_rows(out);
}

template <class T>
void Pass<T>::activate(const T* parameters, std::size_t layer, Slice slice) {
  const Layer& spec = layout_.shape.layers[layer];
  Stage& out = stages_[layer + 1];
  const Units<T> units{
      .preactivations = &(spec.blended ? out.preactivations : out.values)[slice.first],
      .values = &out.values[slice.first],
      .derivatives = out.derivatives.empty() ? nullptr : &out.derivatives[slice.first],
      .stride = out.stride,
      .extent = {rows_, slice.count}};
  kernel_.activate(spec.activation, static_cast<T>(layout_.shape.leaky_slope), units);
  const bool drops = dropout_.rate > 0;
  if (!spec.blended && !drops) return;
  const T* amounts = parameters + layout_.layers[layer].blend.offset + slice.first;
  kernel_.blend_and_drop(
      spec.blended ? amounts : nullptr,
      {dropout_.rate, drops ? dropout_.noise + slice.first : nullptr, out.offsets.data()}, units);
}

// The output layer, once the forward pass has reached it.
template <class T>
Units<T> Pass<T>::head() {
  const Stage& out = stages_.back();
  if (!layout_.is_transposed(layout_.layers.size() - 1)) {
    kernel_.transpose({out.deltas, out.stride}, {logits_.data(), head_stride_},
                      {round_up(rows_, 4), round_up(out.width, 4)});
  }
  return {.preactivations = logits_.data(),
          .values = head_values_.data(),
          .derivatives = head_derivatives_.empty() ? nullptr : head_derivatives_.data(),
          .stride = head_stride_,
          .extent = {out.width, layout_.pad(rows_)}};
}

template <class T>
void Pass<T>::predict(const T* parameters, std::size_t layer, T* out) {
  const Shape& shape = layout_.shape;
  const Stage& stage = stages_[layer + 1];
  DropoutNoise<T> none;
  begin(parameters, none);
  for (std::size_t l = 0; l <= layer; ++l) forward(parameters, l);
  if (layer + 1 < shape.layers.size()) {
    for (std::size_t r = 0; r < rows_; ++r) {
      std::copy_n(&stage.values[r * stage.stride], stage.width, out + r * stage.width);
    }
    return;
  }
  const Units<T> units = head();
  kernel_.activate(shape.layers.back().activation, static_cast<T>(shape.leaky_slope), units);
  for (std::size_t unit = 0; unit < stage.width; ++unit) {
    for (std::size_t r = 0; r < rows_; ++r) {
      // Adding sum × 0 makes an overflow NaN, where the activation's clamp would hide it.
      const std::size_t i = unit * head_stride_ + r;
      out[r * stage.width + unit] = units.values[i] + units.preactivations[i] * 0;
    }
  }
}

template <class T>
double Pass<T>::loss_and_deltas(const Objective& objective, T scale) {
  const double loss = kernel_.loss({.activation = layout_.shape.layers.back().activation,
                                    .leaky_slope = static_cast<T>(layout_.shape.leaky_slope),
                                    .units = head(),
                                    .targets = targets_.data(),
                                    .weights = weights_.data()},
                                   objective, scale);
  if (const Stage& out = stages_.back(); !layout_.is_transposed(layout_.layers.size() - 1)) {
    kernel_.transpose({logits_.data(), head_stride_}, {out.deltas, out.stride},
                      {round_up(out.width, 4), round_up(rows_, 4)});
  }
  return loss;
}

template <class T>
void Pass<T>::weight_gradient_rows(std::size_t layer, std::size_t first, std::size_t count,
                                   Matrix<T> to, bool accumulate) const {
  const Stage& in = stages_[layer];
  const Stage& out = stages_[layer + 1];
  kernel_.multiply({.a = &in.values[first],
                    .a_row = 1,
                    .a_step = in.stride,
                    .b = {out.deltas, out.stride},
                    .c = to,
                    .extent = {count, out.padded},
                    .depth = rows_,
                    .accumulate = accumulate,
                    .packed = packed_for(layer)});
}

// The gradient of a layer's weights and biases.
template <class T>
void Pass<T>::weight_gradient(std::size_t layer, Matrix<T> gradient, bool accumulate) {
  const Stage& in = stages_[layer];
  const Stage& out = stages_[layer + 1];
  const std::size_t height = in.width + (layout_.shape.bias ? 1 : 0);
  // The product skips only its left factor's zeros. So deltas that have more of them go on the
  // left, and the result is transposed.
  const bool has_zeros = out.is_fused_relu && !in.is_fused_relu && in.width >= kLeastSwappedWidth &&
                         rows_ >= kBandUnits && !accumulate && packed_.empty();
  if (!has_zeros) return weight_gradient_rows(layer, 0, height, gradient, accumulate);
  for (std::size_t first = 0; first < out.width; first += kBandUnits) {
    const std::size_t units = std::min(kBandUnits, out.width - first);
    const Matrix<T> band{band_.data(), in.stride};
    kernel_.multiply({.a = &out.deltas[first],
                      .a_row = 1,
                      .a_step = out.stride,
                      .b = {in.values.data(), in.stride},
                      .c = band,
                      .extent = {units, layout_.pad(height)},
                      .depth = rows_});
    kernel_.transpose(band, {gradient.data + first, gradient.stride}, {units, height});
  }
}

// The same for a transposed output layer. A bias's part lands in its row's padding, which must stay
// zero.
template <class T>
void Pass<T>::transposed_weight_gradient(T* gradient, bool accumulate) {
  const Stage& in = stages_[stages_.size() - 2];
  const LayerSlots& slots = layout_.layers.back();
  const Matrix<T> weights = slots.weights.in(gradient);
  const std::size_t units = stages_.back().width;
  kernel_.multiply({.a = logits_.data(),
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
void Pass<T>::propagate(const Tape<T>& tape, std::size_t layer, Slice slice) {
  const Stage& in = stages_[layer];
  const Stage& out = stages_[layer + 1];
  const LayerSlots& slots = layout_.layers[layer];
  const auto [first, count] = slice;
  const bool is_transposed = layout_.is_transposed(layer);
  const bool is_blended = !in.preactivations.empty();
  const Matrix<T> deltas{in.deltas + first, in.stride};
  kernel_.multiply({.a = is_transposed ? logits_.data() : out.deltas,
                    .a_row = is_transposed ? 1 : out.stride,
                    .a_step = is_transposed ? head_stride_ : 1,
                    .b = is_transposed ? slots.weights.in(tape.parameters + first)
                                       : slots.transposed.in(tape.transposed + first),
                    .c = deltas,
                    .extent = {rows_, count},
                    .depth = out.width,
                    .epilogue = is_blended || layer == 0 ? Epilogue<T>{}
                                : in.is_fused_relu
                                    ? Epilogue<T>{Epilogue<T>::gate, &in.values[first]}
                                    : Epilogue<T>{Epilogue<T>::scale, &in.derivatives[first]},
                    .packed = packed_for(layer)});
  if (!is_blended) return;
  T* amounts = tape.gradient + layout_.layers[layer - 1].blend.offset + first;
  if (!tape.accumulate) std::fill_n(amounts, count, T{0});
  kernel_.chain(deltas, &in.preactivations[first], {&in.derivatives[first], in.stride}, amounts,
                {rows_, count});
}

template <class T>
void Pass<T>::backward(const Tape<T>& tape, std::size_t layer, Share share) {
  if (layout_.is_transposed(layer)) {
    transposed_weight_gradient(tape.gradient, tape.accumulate);
  } else if (use_ == Use::training) {
    weight_gradient(layer, layout_.layers[layer].weights.in(tape.gradient), tape.accumulate);
  }
  const Slice slice = stages_[layer].slice(share);
  if ((layer > 0 || embedder_) && slice.count > 0) propagate(tape, layer, slice);
}

template <class T>
void Pass<T>::end(const Tape<T>& tape) {
  if (!embedder_) return;
  if (!tape.accumulate) std::fill_n(tape.gradient, layout_.layers[0].weights.offset, T{0});
  embedder_->backward(tape.parameters, rows_, stages_[0].deltas, tape.gradient);
}

template class Pass<float>;
template class Pass<double>;

}  // namespace saltus::cpu
