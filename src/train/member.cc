#include "train/member.h"

#include <algorithm>

#include "base/fail.h"
#include "train/design.h"
#include "train/initialise.h"

namespace saltus {
namespace {

constexpr int kPlateauEpochs = 5;
constexpr double kPlateauCut = 0.5;

}  // namespace

Member::Member(const Shape& shape, const TrainOptions& settings, const Dataset& data,
               const Fold& fold, Random random)
    : shape_(shape), settings_(settings), data_(data), fold_(fold), random_(random) {
  learner_ = make_learner<float>(shape, objective_for(settings),
                                 descent_for(settings, fold.training.size()),
                                 {initial_parameters(shape, settings, random.fork(0))});
}

bool Member::train_epoch(Workers& workers, const std::function<bool()>& should_stop) {
  Standing& standing = state_.standing;
  // An epoch's draws depend on its number alone, so a checkpoint need hold no generator.
  Random random = random_.fork(++standing.epochs);
  order_ = fold_.training;
  if (*settings_.shuffle) random.shuffle(order_);
  const double batches = std::ceil(static_cast<double>(order_.size()) / *settings_.batch_size);
  const double per_step = 1 / (batches * *settings_.epochs);
  const auto pace = [&](std::uint64_t step) {
    Pace planned = pace_at(settings_, static_cast<double>(step) * per_step);
    planned.rate *= standing.rate_scale;
    return planned;
  };
  const EpochResult result =
      learner_->train(data_.examples(), {order_, pace, random, should_stop}, workers);
  standing.loss = result.loss;
  if (!std::isfinite(result.loss)) fail_on_divergence();
  keep_if_best(workers);
  if (settings_.schedule == Schedule::plateau) follow_plateau();
  return result.complete;
}

// With no validation rows, the last hundredth of a long run competes on the training rows, so that
// the noise of its very last steps does not decide the model.
void Member::keep_if_best(Workers& workers) {
  Standing& standing = state_.standing;
  const bool validates = !fold_.validation.empty();
  const int closing = *settings_.epochs / 100;
  if (!validates && (closing < 2 || standing.epochs <= *settings_.epochs - closing)) {
    standing.best_loss.reset();
    standing.best_epoch = standing.epochs;
    return;
  }
  const double loss =
      learner_->loss(data_.examples(), validates ? fold_.validation : fold_.training, workers);
  if (!std::isfinite(loss)) fail_on_divergence();
  if (validates) standing.validation_loss = loss;
  if (loss >= standing.best_loss.value_or(INFINITY)) return;
  standing.best_loss = loss;
  standing.best_epoch = standing.epochs;
  state_.best = learner_->parameters();
}

void Member::follow_plateau() {
  Standing& standing = state_.standing;
  const double loss = standing.validation_loss.value_or(standing.loss);
  if (loss < standing.lowest_loss.value_or(INFINITY)) {
    standing.lowest_loss = loss;
    standing.flat_epochs = 0;
  } else if (++standing.flat_epochs == kPlateauEpochs) {
    standing.rate_scale *= kPlateauCut;
    standing.flat_epochs = 0;
  }
}

void Member::fail_on_divergence() const {
  fail(
      "training diverged in epoch {}: the loss is no longer finite. The likely cause is too high a "
      "learning rate ({}){}. Try --learning-rate {:g} or --clip 1.",
      standing().epochs, *settings_.learning_rate,
      settings_.scaling == Scaling::none || settings_.output_activation
          ? " for numbers that are not scaled"
          : "",
      *settings_.learning_rate / 10);
}

std::optional<Ending> Member::ending() const {
  const Standing& now = standing();
  if (now.epochs > 0 && settings_.target_loss && now.loss <= *settings_.target_loss)
    return Ending::target_loss;
  const bool is_stale =
      *settings_.patience > 0 && now.epochs - now.best_epoch >= *settings_.patience;
  if (is_stale && !fold_.validation.empty()) return Ending::patience;
  if (now.epochs >= *settings_.epochs) return Ending::epochs;
  return std::nullopt;
}

double Member::learning_rate() const {
  return pace_at(settings_, (standing().epochs - 1.0) / *settings_.epochs).rate *
         standing().rate_scale;
}

Network Member::network() const {
  return {shape_, standing().best_loss ? state_.best : learner_->parameters()};
}

MemberState Member::state() const { return {state_.standing, learner_->state(), state_.best}; }

void Member::restore(const MemberState& state) {
  state_ = {state.standing, {}, state.best};
  learner_->restore(state.learner);
}

}  // namespace saltus
