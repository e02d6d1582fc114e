// The periodic embedding of each number's rank, and the learned scale of each input.
#if defined(SALTUS_CPU_EMBEDDING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SALTUS_CPU_EMBEDDING_INL_H
#undef SALTUS_CPU_EMBEDDING_INL_H
#else
#define SALTUS_CPU_EMBEDDING_INL_H
#endif

#include "cpu/buffer.h"
#include "cpu/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace saltus::cpu::HWY_NAMESPACE {

constexpr std::size_t kWaves = Embedding::kWaves;
constexpr std::size_t kWaveOutputs = Embedding::kRankOutputs;

// Vectors run across the numbers, so the last of each output spills zeros into the next output.
// It is stored first, and the others overwrite the spill.
template <class T>
void periodic_forward(const Periodic<const T>& w, Matrix<const T> ranks, Matrix<T> out,
                      Extent extent) {
  for (std::size_t row = 0; row < extent.rows; ++row) {
    for (std::size_t end = round_up(extent.columns, kLanes<T>); end > 0; end -= kLanes<T>) {
      const std::size_t c = end - kLanes<T>;
      const Vec<T> rank = load(ranks.row(row) + c);
      Vec<T> sums[kWaveOutputs];
      for (Vec<T>& sum : sums) sum = splat(T{0});
#pragma GCC unroll 8
      for (std::size_t k = 0; k < kWaves; ++k) {
        const Vec<T> turns =
            hn::MulAdd(load(w.frequencies.row(k) + c), rank, load(w.phases.row(k) + c));
        const Vec<T> wave = cosine_of_turns(turns).value;
        for (std::size_t o = 0; o < kWaveOutputs; ++o) {
          sums[o] = hn::MulAdd(load(w.mix.row(k * kWaveOutputs + o) + c), wave, sums[o]);
        }
      }
      for (std::size_t o = 0; o < kWaveOutputs; ++o)
        store(sums[o], out.row(row) + o * extent.columns + c);
    }
  }
}

template <class T>
HWY_INLINE void wave_backward(const Periodic<const T>& w, Matrix<const T> ranks,
                              Matrix<const T> deltas, const Periodic<T>& gradient, Extent extent,
                              std::size_t k, std::size_t c) {
  const Vec<T> frequency = load(w.frequencies.row(k) + c);
  const Vec<T> phase = load(w.phases.row(k) + c);
  Vec<T> by_frequency = splat(T{0});
  Vec<T> by_phase = splat(T{0});
  Vec<T> by_mix[kWaveOutputs];
  for (Vec<T>& sum : by_mix) sum = splat(T{0});
  for (std::size_t row = 0; row < extent.rows; ++row) {
    const Vec<T> rank = load(ranks.row(row) + c);
    const auto [wave, slope] = cosine_of_turns(hn::MulAdd(frequency, rank, phase));
    Vec<T> by_wave = splat(T{0});
    for (std::size_t o = 0; o < kWaveOutputs; ++o) {
      const Vec<T> delta = load(deltas.row(row) + o * extent.columns + c);
      by_mix[o] = hn::MulAdd(delta, wave, by_mix[o]);
      by_wave = hn::MulAdd(delta, load(w.mix.row(k * kWaveOutputs + o) + c), by_wave);
    }
    by_phase = hn::MulAdd(by_wave, slope, by_phase);
    by_frequency = hn::MulAdd(by_wave * slope, rank, by_frequency);
  }
  const auto add = [&](Vec<T> sum, T* total) HWY_ATTR {
    store(load(total) + hn::IfThenElseZero(
                            hn::FirstN(Tag<T>(), std::min(extent.columns - c, kLanes<T>)), sum),
          total);
  };
  add(by_frequency, gradient.frequencies.row(k) + c);
  add(by_phase, gradient.phases.row(k) + c);
  for (std::size_t o = 0; o < kWaveOutputs; ++o)
    add(by_mix[o], gradient.mix.row(k * kWaveOutputs + o) + c);
}

template <class T>
void periodic_backward(const Periodic<const T>& w, Matrix<const T> ranks, Matrix<const T> deltas,
                       const Periodic<T>& gradient, Extent extent) {
  for (std::size_t c = 0; c < extent.columns; c += kLanes<T>) {
    for (std::size_t k = 0; k < kWaves; ++k)
      wave_backward(w, ranks, deltas, gradient, extent, k, c);
  }
}

template <class T>
void scale(Matrix<const T> from, const T* factors, Matrix<T> to, Extent extent) {
  for (std::size_t row = 0; row < extent.rows; ++row) {
    for (std::size_t c = 0; c < extent.columns; c += kLanes<T>) {
      store(load(from.row(row) + c) * load(factors + c), to.row(row) + c);
    }
  }
}

}  // namespace saltus::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
