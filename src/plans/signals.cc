#include "plans/signals.h"

#include <algorithm>

namespace saltus {

Signal::Signal(const Problem& problem, std::size_t which) : output(which) {
  constexpr std::size_t kRowsForMoments = 50'000;
  std::vector<double> known;
  for (const std::uint32_t row : thinned(problem.splitting.rows, kRowsForMoments)) {
    const float value = target(problem.model.target, problem.data.targets, row);
    if (!std::isnan(value)) known.push_back(value);
  }
  moments = moments_of(known);
}

float Signal::scaled(double gap) const {
  constexpr float kMostDeviations = 4;
  const auto z = static_cast<float>(gap / moments.deviation);
  return std::isfinite(z) ? std::clamp(z, -kMostDeviations, kMostDeviations) : 0;
}

std::vector<Signal> signals_of(const Problem& problem) {
  constexpr std::size_t kMostSignals = 6;
  std::vector<Signal> signals;
  for (std::size_t o = 0; o < std::min<std::size_t>(problem.model.target.outputs(), 100); ++o)
    signals.emplace_back(problem, o);
  std::ranges::stable_sort(signals, std::greater(),
                           [](const Signal& s) { return s.moments.deviation; });
  if (signals.size() > kMostSignals) signals.erase(signals.begin() + kMostSignals, signals.end());
  return signals;
}

}  // namespace saltus
