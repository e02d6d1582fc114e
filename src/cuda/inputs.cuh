// From a table's rows to the first stage, and back into the embedding's gradient.
#pragma once

#include "cuda/numbers.cuh"

namespace saltus::cuda {

constexpr int kWaves = Embedding::kWaves;
constexpr int kRankOutputs = Embedding::kRankOutputs;
constexpr int kCategoryOutputs = Embedding::kCategoryOutputs;

/// The row of the table at a place in the batch. The padding repeats the last, and weighs nothing.
SALTUS_FORMULA std::size_t table_row(const Step& step, int row) {
  const int within = row < step.count ? row : step.count - 1;
  return step.rows != nullptr ? __ldg(step.rows + within) : within;
}

SALTUS_FORMULA const float* inputs_at(const Net& net, const Step& step, int row) {
  return net.examples.inputs.values + table_row(step, row) * net.inputs;
}

struct Gather {
  static constexpr int kRows = 1;

  static __device__ void run(int row, int quad, const Net& net, const Step& step, const Stage& to) {
    const float* inputs = inputs_at(net, step, row);
    Quad values;
    SALTUS_UNROLL
    for (int i = 0; i < 4; ++i)
      values.at[i] = 4 * quad + i < to.width ? __ldg(inputs + 4 * quad + i) : 0;
    store(values, to.values + place(row, 4 * quad, to.stride));
  }
};

/// Where the parameters of each of an Embedding's parts are.
struct Places {
  const Embedder& e;

  __device__ int frequency(int wave, int rank) const {
    return e.frequencies + wave * e.ranks + rank;
  }
  __device__ int phase(int wave, int rank) const { return e.phases + wave * e.ranks + rank; }
  __device__ int mix(int wave, int output, int rank) const {
    return e.mix + (wave * kRankOutputs + output) * e.ranks + rank;
  }
  __device__ int step(int output, int rank, int below) const {
    return e.step_values + (output * e.ranks + rank) * (e.steps + 1) + below;
  }
  /// `column` counts from the first output of the first table.
  __device__ int entry(const float* inputs, int column) const {
    const int table = column / kCategoryOutputs;
    const int code = e.first_codes[table] + static_cast<int>(__ldg(inputs + e.direct + table));
    return e.entries + code * kCategoryOutputs + column % kCategoryOutputs;
  }
  __device__ float rank(const float* inputs, int which) const {
    return __ldg(inputs + e.direct - e.ranks + which);
  }
};

struct Embed {
  static constexpr int kRows = 1;

  static __device__ float rank_output(const Embedder& e, const float* parameters,
                                      const float* inputs, int column) {
    const Places at{e};
    const int output = column / e.ranks;
    const int which = column % e.ranks;
    const float rank = at.rank(inputs, which);
    float sum = 0;
    SALTUS_UNROLL
    for (int w = 0; w < kWaves; ++w) {
      const float turns =
          MulAdd(parameters[at.frequency(w, which)], rank, parameters[at.phase(w, which)]);
      sum = MulAdd(parameters[at.mix(w, output, which)], cosine_of_turns(turns).value, sum);
    }
    if (e.steps == 0) return sum;
    const auto [below, share] = LinearPiece(rank, e.steps);
    const float* ends = parameters + at.step(output, which, below);
    return sum + MulAdd(share, ends[1] - ends[0], ends[0]);
  }

  static __device__ void run(int row, int column, const Net& net, const Step& step,
                             const Stage& to) {
    const Embedder& e = net.embedder;
    const float* inputs = inputs_at(net, step, row);
    const int looked_up = column - e.direct - kRankOutputs * e.ranks;
    const float scale = e.scales[column];
    const float value = column < e.direct ? __ldg(inputs + column)
                        : looked_up < 0 ? rank_output(e, net.parameters, inputs, column - e.direct)
                                        : net.parameters[Places{e}.entry(inputs, looked_up)];
    const std::size_t i = place(row, column, to.stride);
    to.values[i] = value * scale;
    if (step.purpose < Purpose::differentiate) return;
    to.bends[i] = value;
    to.derivatives[i] = scale;
  }
};

/// Rounded to multiples of 2^-40, terms add exactly while their total is within 8,192. So the
/// result does not depend on the order in which threads arrive.
SALTUS_FORMULA void tally(double* total, float term) {
  atomicAdd(total, rint(term * 0x1p40) * 0x1p-40);
}

/// Its columns are each wave of each rank, each output of each rank, and each looked-up output.
struct Unembed {
  static constexpr int kRows = kRowGroup;

  static constexpr int columns(const Embedder& e) {
    return (kWaves + kRankOutputs) * e.ranks + kCategoryOutputs * e.tables;
  }

  static __device__ void run_wave(int first, int wave, int which, const Net& net, const Step& step,
                                  const Stage& from) {
    const Embedder& e = net.embedder;
    const Places at{e};
    const float frequency = net.parameters[at.frequency(wave, which)];
    const float phase = net.parameters[at.phase(wave, which)];
    float by_frequency = 0;
    float by_phase = 0;
    float by_mix[kRankOutputs] = {};
    SALTUS_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const float rank = at.rank(inputs_at(net, step, first + r), which);
      const Point<float> cosine = cosine_of_turns(MulAdd(frequency, rank, phase));
      float by_wave = 0;
      SALTUS_UNROLL
      for (int o = 0; o < kRankOutputs; ++o) {
        const float delta =
            from.deltas[place(first + r, e.direct + o * e.ranks + which, from.stride)];
        by_mix[o] = MulAdd(delta, cosine.value, by_mix[o]);
        by_wave = MulAdd(delta, net.parameters[at.mix(wave, o, which)], by_wave);
      }
      by_phase = MulAdd(by_wave, cosine.slope, by_phase);
      by_frequency = MulAdd(by_wave * cosine.slope, rank, by_frequency);
    }
    tally(net.tallies + at.frequency(wave, which), by_frequency);
    tally(net.tallies + at.phase(wave, which), by_phase);
    SALTUS_UNROLL
    for (int o = 0; o < kRankOutputs; ++o) tally(net.tallies + at.mix(wave, o, which), by_mix[o]);
  }

  // `output` counts from the first output of the first rank.
  static __device__ void run_output(int first, int output, const Net& net, const Step& step,
                                    const Stage& from) {
    const Embedder& e = net.embedder;
    const Places at{e};
    const int looked_up = output - kRankOutputs * e.ranks;
    if (looked_up < 0 && e.steps == 0) return;
    int targets[kRows];
    float deltas[kRows];
    float shares[kRows] = {};
    SALTUS_UNROLL
    for (int r = 0; r < kRows; ++r) {  // all the loads, before any tally holds them up
      const float* inputs = inputs_at(net, step, first + r);
      deltas[r] = from.deltas[place(first + r, e.direct + output, from.stride)];
      if (looked_up >= 0) {
        targets[r] = at.entry(inputs, looked_up);
      } else {
        const auto [below, share] = LinearPiece(at.rank(inputs, output % e.ranks), e.steps);
        targets[r] = at.step(output / e.ranks, output % e.ranks, below);
        shares[r] = share;
      }
    }
    SALTUS_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const float upper = shares[r] * deltas[r];
      tally(net.tallies + targets[r], deltas[r] - upper);
      if (looked_up < 0) tally(net.tallies + targets[r] + 1, upper);
    }
  }

  static __device__ void run(int first, int column, const Net& net, const Step& step,
                             const Stage& from) {
    const int ranks = net.embedder.ranks;
    if (column < kWaves * ranks)
      return run_wave(first, column / ranks, column % ranks, net, step, from);
    run_output(first, column - kWaves * ranks, net, step, from);
  }
};

}  // namespace saltus::cuda
