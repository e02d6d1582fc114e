#include "network/catalogue.h"

#include <array>

namespace saltus {
namespace {

// In the order of the enum.
constexpr auto kFacts = std::to_array<ActivationFacts>({
    // identity
    {.formula = "x",
     .derivative = "1",
     .use = "The output of a regression. Hidden layers of it stay linear.",
     .gain = 0,
     .suits_output = true},
    // sigmoid
    {.formula = "1 / (1 + e^-x)",
     .derivative = "f(x) (1 - f(x))",
     .range = "0 to 1",
     .flat = "Saturates beyond about ±4, and its slope is never above 0.25.",
     .use = "The output for yes or no. In deep hidden layers its gradient fades.",
     .gain = 0,
     .flatness = Flatness::saturates,
     .steepest = 0.25,
     .suits_output = true},
    // tanh
    {.formula = "(e^x - e^-x) / (e^x + e^-x)",
     .derivative = "1 - f(x)²",
     .range = "-1 to 1",
     .flat = "Saturates beyond about ±2.",
     .use = "Small, smooth networks; outputs from -1 to 1. It is centred on zero.",
     .gain = 0,
     .flatness = Flatness::saturates,
     .suits_output = true},
    // relu
    {.formula = "max(0, x)",
     .derivative = "1 if x > 0, else 0",
     .range = "0 and up",
     .flat = "Flat below 0, where a unit can die.",
     .use = "The usual choice for hidden layers, and the cheapest.",
     .flatness = Flatness::dies},
    // leaky_relu
    {.formula = "x if x > 0, else slope × x",
     .derivative = "1 if x > 0, else the slope",
     .use = "Hidden layers in which ReLU units die."},
    // prelu
    {.formula = "x if x > 0, else a × x, with a learned from 0.25",
     .derivative = "1 if x > 0, else a",
     .use = "Hidden layers; each unit learns its own slope."},
    // elu
    {.formula = "x if x > 0, else e^x - 1",
     .derivative = "1 if x > 0, else e^x",
     .range = "-1 and up",
     .flat = "Flat below about -7, where a unit can die.",
     .use = "Hidden layers; smooth, with a mean near zero.",
     .gain = 1.5,
     .flatness = Flatness::dies},
    // selu
    {.formula = "1.0507 × (x if x > 0, else 1.6733 (e^x - 1))",
     .derivative = "1.0507 if x > 0, else 1.7581 e^x",
     .range = "-1.7581 and up",
     .flat = "Flat below about -7, where a unit can die.",
     .use = "Deep hidden layers, whose variance it keeps near 1.",
     .gain = 1,
     .flatness = Flatness::dies},
    // gelu
    {.formula = "x Φ(x), with Φ the normal distribution",
     .derivative = "Φ(x) + x φ(x)",
     .range = "-0.17 and up",
     .flat = "Flat below about -4, where a unit can die.",
     .use = "Hidden layers; a smooth ReLU.",
     .flatness = Flatness::dies},
    // silu
    {.formula = "x sigmoid(x)",
     .derivative = "s (1 + x (1 - s)), with s = sigmoid(x)",
     .range = "-0.278 and up",
     .flat = "Flat below about -9, where a unit can die.",
     .use = "Hidden layers; a smooth ReLU, also called swish.",
     .flatness = Flatness::dies},
    // mish
    {.formula = "x tanh(softplus(x))",
     .derivative = "t + x (1 - t²) sigmoid(x), with t = tanh(softplus(x))",
     .range = "-0.309 and up",
     .flat = "Flat below about -9, where a unit can die.",
     .use = "Hidden layers; much like silu.",
     .flatness = Flatness::dies},
    // softplus
    {.formula = "ln(1 + e^x)",
     .derivative = "sigmoid(x)",
     .range = "above 0",
     .flat = "Flat below about -7, where a unit can die.",
     .use = "Outputs that must be positive; a smooth ReLU.",
     .flatness = Flatness::dies,
     .suits_output = true},
    // softsign
    {.formula = "x / (1 + |x|)",
     .derivative = "1 / (1 + |x|)²",
     .range = "-1 to 1",
     .flat = "Saturates slowly, beyond about ±3.5.",
     .use = "Like tanh, with gentler ends.",
     .gain = 0,
     .flatness = Flatness::saturates,
     .suits_output = true},
    // hard_sigmoid
    {.formula = "x / 6 + 1/2, held within 0 and 1",
     .derivative = "1/6 if |x| < 3, else 0",
     .range = "0 to 1",
     .flat = "Wholly flat beyond ±3.",
     .use = "A sigmoid for devices without a fast exponential.",
     .gain = 9,
     .flatness = Flatness::saturates,
     .steepest = 1.0 / 6,
     .suits_output = true},
    // hard_tanh
    {.formula = "x, held within -1 and 1",
     .derivative = "1 if |x| < 1, else 0",
     .range = "-1 to 1",
     .flat = "Wholly flat beyond ±1.",
     .use = "A tanh for devices without a fast exponential.",
     .gain = 0,
     .flatness = Flatness::saturates,
     .suits_output = true},
    // hard_swish
    {.formula = "x hard_sigmoid(x)",
     .derivative = "x / 3 + 1/2 if |x| < 3; 0 below; 1 above",
     .range = "-0.375 and up",
     .flat = "Flat below -3, where a unit can die.",
     .use = "A silu for devices without a fast exponential.",
     .flatness = Flatness::dies},
    // sine
    {.formula = "sin(x)",
     .derivative = "cos(x)",
     .range = "-1 to 1",
     .flat = "Flat only at its peaks.",
     .use = "Hidden layers, for periodic or finely detailed targets."},
    // softmax
    {.formula = "e^xᵢ / Σ e^xⱼ",
     .derivative = "fᵢ (1 - fᵢ) by its own input; -fᵢ fⱼ by another",
     .range = "0 to 1, summing to 1",
     .flat = "Saturates when one input leads by about 4. The plot is of softmax(x, 0).",
     .use = "The output for one class among several.",
     .gain = 0,
     .suits_output = true},
    // exp
    {.formula = "e^x",
     .derivative = "e^x",
     .range = "above 0",
     .flat = "Flat below about -7.",
     .use = "The output for counts, with the Poisson loss.",
     .gain = 0.1,
     .suits_output = true},
});
static_assert(kFacts.size() == names_of(Activation{}).size());

}  // namespace

const ActivationFacts& facts_of(Activation activation) {
  return kFacts.at(static_cast<std::size_t>(activation));
}

}  // namespace saltus
