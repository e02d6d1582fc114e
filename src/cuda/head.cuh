// The output layer: its values, or its loss and deltas. Eight lanes share each row.
#pragma once

#include "cuda/inputs.cuh"

namespace saltus::cuda {

constexpr int kHeadLanes = 8;

/// Shifting by the row's largest sum keeps exp finite.
struct Softmax {
  __device__ Softmax(const float* sums, int width, int lane) {
    for (int o = lane; o < width; o += kHeadLanes) largest = Max(largest, sums[o]);
    largest = across<kHeadLanes>(largest, [](float a, float b) { return Max(a, b); });
    for (int o = lane; o < width; o += kHeadLanes) total += Exp(sums[o] - largest);
    total = sum_across<kHeadLanes>(total);
  }

  __device__ float of(float sum) const { return Exp(sum - largest) / total; }

  float largest = -INFINITY;
  float total = 0;
};

SALTUS_FORMULA Point<float> output_at(float sum, const Net& net, const Stage& out) {
  const Activated first = activate(out.activation, net.leaky_slope, {{sum}});
  return {first.values.at[0], first.derivatives.at[0]};
}

/// Replaces the sums with the outputs.
struct Emit {
  static constexpr int kRows = 1;

  static __device__ void run(int row, int lane, const Net& net, const Stage& out) {
    float* sums = out.values + place(row, 0, out.stride);
    const Softmax softmax(sums, out.width, lane);
    for (int o = lane; o < out.width; o += kHeadLanes) {
      const bool is_softmax = out.activation == Activation::softmax;
      sums[o] =
          poisoned(is_softmax ? softmax.of(sums[o]) : output_at(sums[o], net, out).value, sums[o]);
    }
  }
};

/// Adds the row's loss to its total, and writes its deltas.
struct Judge {
  static constexpr int kRows = 1;

  struct Row {
    const float* sums;
    float* deltas;
    int width;
    int lane;
    float scale;  // of the deltas
  };

  // These three return the lane's part of the loss.

  static __device__ float independent(const Row& r, const float* targets, const Net& net,
                                      const Stage& out) {
    float loss = 0;
    for (int o = r.lane; o < r.width; o += kHeadLanes) {
      const Point<float> part =
          output_loss(net.objective, r.sums[o], output_at(r.sums[o], net, out), __ldg(targets + o));
      loss += part.value;
      r.deltas[o] = part.slope * r.scale;
    }
    return loss;
  }

  static __device__ float cross_entropy(const Row& r, float label, const Objective& objective) {
    const Softmax softmax(r.sums, r.width, r.lane);
    float loss = r.lane == 0 ? Log(softmax.total) : 0;
    for (int o = r.lane; o < r.width; o += kHeadLanes) {
      const float target = class_target<float>(label, o, objective.label_smoothing, r.width);
      loss = MulAdd(target, softmax.largest - r.sums[o], loss);
      r.deltas[o] = (softmax.of(r.sums[o]) - target) * r.scale;
    }
    return loss;
  }

  static __device__ float softmax_distance(const Row& r, float label, const Objective& objective) {
    const Softmax softmax(r.sums, r.width, r.lane);
    const auto part = [&](int o) {
      return distance(objective, softmax.of(r.sums[o]), class_target<float>(label, o, 0, 1));
    };
    float loss = 0;
    float mean_slope = 0;
    for (int o = r.lane; o < r.width; o += kHeadLanes) {
      loss += poisoned(part(o).value, r.sums[o]);
      mean_slope = MulAdd(part(o).slope, softmax.of(r.sums[o]), mean_slope);
    }
    mean_slope = sum_across<kHeadLanes>(mean_slope);
    for (int o = r.lane; o < r.width; o += kHeadLanes)
      r.deltas[o] = softmax.of(r.sums[o]) * (part(o).slope - mean_slope) * r.scale;
    return loss;
  }

  static __device__ void run(int row, int lane, const Net& net, const Step& step,
                             const Stage& out) {
    const Examples<float>& examples = net.examples;
    const std::size_t source = table_row(step, row);
    const float given = examples.weights != nullptr ? __ldg(examples.weights + source) : 1;
    const float weight = row < step.count ? given : 0;
    const std::size_t first = place(row, 0, out.stride);
    const Row r{out.values + first, out.deltas + first, out.width, lane,
                weight / static_cast<float>(step.count)};
    const float part = out.activation != Activation::softmax
                           ? independent(r, examples.targets + source * out.width, net, out)
                       : net.objective.loss == Loss::cross_entropy
                           ? cross_entropy(r, __ldg(examples.targets + source), net.objective)
                           : softmax_distance(r, __ldg(examples.targets + source), net.objective);
    const float loss = sum_across<kHeadLanes>(part);
    // No other thread has this total; an atomic addition is just one that need not be waited for.
    if (lane == 0 && weight > 0) atomicAdd(net.losses + row, static_cast<double>(weight * loss));
  }
};

}  // namespace saltus::cuda
