// What becomes of a layer's sums on the way forward, and of its deltas on the way back.
// Each `finish` takes four columns of N rows, fresh from a product.
#pragma once

#include "base/random.h"
#include "cuda/numbers.cuh"

namespace saltus::cuda {

SALTUS_FORMULA float dropout_boost(const Step& step) {
  return 1 / (1 - static_cast<float>(step.rates.dropout));
}

struct Activate {
  // Zero for a unit that is dropped, or is padding.
  static __device__ Quad kept(int row, int column, const Step& step, const Stage& to, int layer) {
    const auto threshold = static_cast<unsigned>(static_cast<float>(step.rates.dropout) * 0x1p16F);
    const std::uint64_t unit = place(row, column, to.stride) + (std::uint64_t{1} << 52) * layer;
    const std::uint64_t noise = threshold > 0 ? Random(step.noise + unit).next() : 0;
    const float boost = dropout_boost(step);
    Quad keep;
    SALTUS_UNROLL
    for (int i = 0; i < 4; ++i)
      keep.at[i] = column + i < to.width && (noise >> 16 * i & 0xffffU) >= threshold ? boost : 0;
    return keep;
  }

  static SALTUS_FORMULA void finish_row(int row, int column, Quad sums, Quad amounts,
                                        const Net& net, const Step& step, const Stage& to,
                                        int layer) {
    auto [values, derivatives] = activate(to.activation, net.leaky_slope, sums);
    const Quad keep = kept(row, column, step, to, layer);
    Quad bends;
    SALTUS_UNROLL
    for (int i = 0; i < 4; ++i) {
      Point<float> unit{values.at[i], derivatives.at[i]};
      bends.at[i] = (unit.value - sums.at[i]) * keep.at[i];
      if (to.blend != nullptr) unit = blend(sums.at[i], unit, amounts.at[i]);
      values.at[i] = unit.value * keep.at[i];
      derivatives.at[i] = unit.slope * keep.at[i];
    }
    const std::size_t at = place(row, column, to.stride);
    float* const slopes_to = step.purpose >= Purpose::differentiate ? to.derivatives : nullptr;
    float* const bends_to = to.bends;
    store(values, to.values + at);
    if (slopes_to != nullptr) store(derivatives, slopes_to + at);
    if (slopes_to != nullptr && bends_to != nullptr) store(bends, bends_to + at);
  }

  template <int N>
  static SALTUS_FORMULA void finish(int row, int column, const Quad* products, const Net& net,
                                    const Step& step, const Stage& to, int layer) {
    const Quad biases = to.biases != nullptr ? load(to.biases + column) : Quad{};
    const Quad amounts = to.blend != nullptr ? load(to.blend + column) : Quad{};
    // Padding has sums of zero, which the output and ReLU both leave so.
    const bool is_bare_relu =
        to.activation == Activation::relu && to.blend == nullptr && step.rates.dropout == 0;
    SALTUS_UNROLL
    for (int r = 0; r < N; ++r) {
      Quad sums;
      SALTUS_UNROLL
      for (int i = 0; i < 4; ++i) {
        sums.at[i] = products[r].at[i] + biases.at[i];
        if (is_bare_relu && !to.is_output) sums.at[i] = relu(sums.at[i]).value;
      }
      if (is_bare_relu || to.is_output) {
        store(sums, to.values + place(row + r, column, to.stride));
      } else {
        finish_row(row + r, column, sums, amounts, net, step, to, layer);
      }
    }
  }
};

/// Takes d loss / d values.
struct Chain {
  template <int N>
  static SALTUS_FORMULA void finish(int row, int column, const Quad* upstream, const Step& step,
                                    const Stage& to) {
    const bool is_relu = to.derivatives == nullptr;
    const float boost = dropout_boost(step);
    Quad derivatives[N];
    Quad bends[N] = {};
    SALTUS_UNROLL
    for (int r = 0; r < N; ++r) {
      const std::size_t at = place(row + r, column, to.stride);
      derivatives[r] = load((is_relu ? to.values : to.derivatives) + at);
      if (to.bends != nullptr) bends[r] = load(to.bends + at);
    }
    SALTUS_UNROLL
    for (int r = 0; r < N; ++r) {
      Quad deltas;
      SALTUS_UNROLL
      for (int i = 0; i < 4; ++i) {
        const float slope =
            is_relu ? relu(derivatives[r].at[i]).slope * boost : derivatives[r].at[i];
        deltas.at[i] = upstream[r].at[i] * slope;
        bends[r].at[i] *= upstream[r].at[i];
      }
      const std::size_t at = place(row + r, column, to.stride);
      store(deltas, to.deltas + at);
      if (to.bends != nullptr) store(bends[r], to.bends + at);
    }
  }
};

}  // namespace saltus::cuda
