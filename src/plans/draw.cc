#include "plans/draw.h"

#include <algorithm>
#include <cmath>

#include "base/limits.h"
#include "train/design.h"
#include "train/recipes.h"

namespace saltus {
namespace {

class Dice {
 public:
  explicit Dice(Random random) : random_(random) {}

  /// An item that is listed twice is twice as likely.
  template <class T>
  T one_of(std::initializer_list<T> items) {
    return items.begin()[random_.below(items.size())];
  }

  /// `usual` times a factor that is even on a log scale, to two digits.
  double around(double usual, double least, double most) {
    const double value = usual * least * std::pow(most / least, random_.uniform());
    if (value == 0) return 0;
    const double scale = std::pow(10, 1 - std::floor(std::log10(value)));
    return std::round(value * scale) / scale;
  }

 private:
  Random random_;
};

TrainOptions roll(const ModelData& model, Dice& dice) {
  using A = Activation;
  const Settings& usual = model.settings;
  TrainOptions drawn;
  const int depth = dice.one_of({1, 2, 2, 2, 3, 3, 3, 3, 4, 4});
  drawn.layers = std::vector(depth, dice.one_of({64, 96, 128, 128, 192, 256}));
  drawn.activation = {
      dice.one_of({A::mish, A::mish, A::gelu, A::silu, A::relu, A::relu, A::selu, A::tanh})};
  drawn.learning_rate = dice.around(usual.learning_rate, 0.4, 2.5);
  drawn.weight_decay = dice.around(usual.weight_decay, 0.2, 3);
  drawn.dropout = dice.one_of({0.0, 0.05, 0.1, 0.1, 0.2, 0.3});
  drawn.epochs = static_cast<int>(std::ceil(dice.around(usual.epochs, 0.4, 4)));
  if (!model.summary.derived.empty()) drawn.derive = dice.one_of({true, true, true, false});
  if (!usual.embeddings) return drawn;
  const auto knots = static_cast<int>(knots_for(usual, model.summary.rows));
  drawn.embedding_steps = dice.one_of({0, knots / 8, knots / 2, knots, knots});
  drawn.embedding_frequency = dice.around(usual.embedding_frequency, 0.25, 6);
  return drawn;
}

double work_of(const ModelData& model, const Settings& settings) {
  return static_cast<double>(parameter_count(shape_for(model, settings))) * settings.epochs;
}

}  // namespace

TrainOptions drawn_part(const Settings& s) {
  return {.layers = s.layers,
          .activation = s.activation,
          .embedding_steps = s.embedding_steps,
          .embedding_frequency = s.embedding_frequency,
          .derive = s.derive,
          .learning_rate = s.learning_rate,
          .weight_decay = s.weight_decay,
          .dropout = s.dropout,
          .epochs = s.epochs};
}

Settings draw_settings(const ModelData& model, std::size_t trial) {
  // Times trial 0's. Early trials are cheap, so that a short search still finishes a few.
  const double most_work = std::min(1.5 + 0.2 * static_cast<double>(trial), 6.0);
  constexpr int kMostRolls = 20;
  Settings settings = model.settings;
  Dice dice(random_for(settings, Stream::trials).fork(trial));
  for (int rolls = 0; trial > 0 && rolls < kMostRolls; ++rolls) {
    settings =
        overlay(settings, drawn_part(overlay(overlay(settings, roll(model, dice)), model.given)));
    // An activation for each layer fixes the depth.
    if (settings.activation.size() > 1) settings.layers = model.settings.layers;
    if (work_of(model, settings) <= most_work * work_of(model, model.settings)) break;
  }
  if (parameter_count(shape_for(model, settings)) > limits::kParameters / settings.members) {
    settings.layers = model.settings.layers;
    settings.embedding_steps = model.settings.embedding_steps;
  }
  return settings;
}

}  // namespace saltus
