#include "network/catalogue.h"

#include <array>

namespace saltus {

const ActivationFacts& facts_of(Activation activation) {
  // In the order of the enum.
  static constexpr auto kFacts = std::to_array<ActivationFacts>({
      {"x", "1", "all numbers", 0},
      {"1 / (1 + e^-x)", "f(x) (1 - f(x))", "0 to 1", 0},
      {"(e^x - e^-x) / (e^x + e^-x)", "1 - f(x)²", "-1 to 1", 0},
      {"max(0, x)", "1 if x > 0, else 0", "0 and up", 2},
      {"x if x > 0, else slope × x", "1 if x > 0, else the slope", "all numbers", 2},
      {"x if x > 0, else a × x, with a learned from 0.25", "1 if x > 0, else a", "all numbers", 2},
      {"x if x > 0, else e^x - 1", "1 if x > 0, else e^x", "-1 and up", 1.5},
      {"1.0507 × (x if x > 0, else 1.6733 (e^x - 1))", "1.0507 if x > 0, else 1.7581 e^x",
       "-1.7581 and up", 1},
      {"x Φ(x), with Φ the normal distribution", "Φ(x) + x φ(x)", "-0.17 and up", 2},
      {"x sigmoid(x)", "s (1 + x (1 - s)), with s = sigmoid(x)", "-0.278 and up", 2},
      {"x tanh(softplus(x))", "t + x (1 - t²) sigmoid(x), with t = tanh(softplus(x))",
       "-0.309 and up", 2},
      {"ln(1 + e^x)", "sigmoid(x)", "above 0", 2},
      {"x / (1 + |x|)", "1 / (1 + |x|)²", "-1 to 1", 0},
      {"x / 6 + 1/2, held within 0 and 1", "1/6 if |x| < 3, else 0", "0 to 1", 9},
      {"x, held within -1 and 1", "1 if |x| < 1, else 0", "-1 to 1", 0},
      {"x hard_sigmoid(x)", "x / 3 + 1/2 if |x| < 3; 0 below; 1 above", "-0.375 and up", 2},
      {"sin(x)", "cos(x)", "-1 to 1", 2},
      {"e^xᵢ / Σ e^xⱼ", "fᵢ (1 - fᵢ) by its own input; -fᵢ fⱼ by another", "0 to 1, summing to 1",
       0},
      {"e^x", "e^x", "above 0", 0.1},
  });
  static_assert(kFacts.size() == names_of(Activation{}).size());
  return kFacts.at(static_cast<std::size_t>(activation));
}

}  // namespace saltus
