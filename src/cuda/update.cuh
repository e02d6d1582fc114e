// From a gradient to new parameters.
#pragma once

#include "cuda/numbers.cuh"

namespace saltus::cuda {

/// Moves four columns of N rows of a block.
template <int N>
SALTUS_FORMULA void move(int row, int column, const Quad* gradient, float clipping, const Net& net,
                         const Step& step, const Learnable& block) {
  Rule<float> rule = net.rule.at(step.rates, step.corrected_rate, block.rates);
  rule.gradient_scale = clipping;
  const std::size_t corner = block.offset + place(row, column, block.stride);
  float* const arrays[3] = {net.parameters + corner, net.first_moments + corner,
                            net.second_moments + corner};
  const int stride = block.stride;
  Quad state[N][3];
  SALTUS_UNROLL
  for (int i = 0; i < 3 * N; ++i) state[i / 3][i % 3] = load(arrays[i % 3] + i / 3 * stride);
  float poison = 0;
  const auto move_as = [&]<Optimizer kind>() {
    SALTUS_UNROLL
    for (int i = 0; i < 4 * N; ++i) {
      auto& [parameters, first, second] = state[i / 4];
      const Learned<float> x =
          descend<kind, float>(rule, {parameters.at[i % 4], first.at[i % 4], second.at[i % 4]},
                               gradient[i / 4].at[i % 4]);
      parameters.at[i % 4] = x.parameter;
      first.at[i % 4] = x.first_moment;
      second.at[i % 4] = x.second_moment;
      poison = poisoned(poison, x.parameter);
    }
  };
  if (rule.optimizer == Optimizer::sgd) {
    move_as.template operator()<Optimizer::sgd>();
  } else if (rule.optimizer == Optimizer::rmsprop) {
    move_as.template operator()<Optimizer::rmsprop>();
  } else {
    move_as.template operator()<Optimizer::adam>();
  }
  SALTUS_UNROLL
  for (int i = 0; i < 3 * N; ++i) store(state[i / 3][i % 3], arrays[i % 3] + i / 3 * stride);
  if (poison != 0) atomicAdd(net.losses, static_cast<double>(poison));  // it has diverged
}

/// Takes a block's gradient, and moves it at once unless the whole gradient's norm is needed first.
/// The padding's gradient is zero, so it stays zero.
struct Learn {
  template <int N>
  static SALTUS_FORMULA void finish(int row, int column, const Quad* gradient, const Net& net,
                                    const Step& step, const Learnable& block) {
    if (row >= block.rows || column >= block.columns) return;
    if (step.keeps_gradient) {
      SALTUS_UNROLL
      for (int r = 0; r < N; ++r)
        store(gradient[r], net.gradient + block.offset + place(row + r, column, block.stride));
    }
    if (step.purpose == Purpose::learn && net.clip == 0)
      move<N>(row, column, gradient, 1, net, step, block);
  }
};

struct LearnTallies {
  static __device__ void run(int quad, const Net& net, const Step& step, const Learnable& block) {
    double* tallies = net.tallies + block.offset + 4 * quad;
    Quad gradient;
    SALTUS_UNROLL
    for (int i = 0; i < 4; ++i) gradient.at[i] = static_cast<float>(__ldcg(tallies + i));
    SALTUS_UNROLL
    for (int i = 0; i < 4; ++i) tallies[i] = 0;
    Learn::finish<1>(0, 4 * quad, &gradient, net, step, block);
  }
};

/// A warp for each part of the gradient.
struct SumSquares {
  static __device__ void run(int item, const Net& net) {
    float squares = 0;
#pragma unroll 4
    for (std::size_t at = 4 * item; at < net.size; at += 4 * 32 * kNormParts) {
      for (const float slope : load(net.gradient + at).at) squares = MulAdd(slope, slope, squares);
    }
    squares = sum_across<32>(squares);
    if (item % 32 == 0) net.norm[item / 32] = squares;
  }
};

/// One warp.
struct FindClipping {
  static __device__ void run(int lane, const Net& net) {
    float squares = 0;
    for (int part = lane; part < kNormParts; part += 32) squares += net.norm[part];
    squares = sum_across<32>(squares);
    if (lane == 0) net.norm[kNormParts] = Min(1, net.clip / Sqrt(squares));
  }
};

struct MoveClipped {
  static __device__ void run(int quad, const Net& net, const Step& step, const Learnable& block) {
    const Quad gradient = load(net.gradient + block.offset + 4 * std::size_t(quad));
    const int quads = block.stride / 4;
    move<1>(quad / quads, quad % quads * 4, &gradient, net.norm[kNormParts], net, step, block);
  }
};

}  // namespace saltus::cuda
