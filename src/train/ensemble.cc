#include "train/ensemble.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "train/design.h"
#include "train/initialise.h"

namespace saltus {
namespace {

constexpr int kPlateauEpochs = 5;
constexpr double kPlateauCut = 0.5;
constexpr double kFoldSlack = 1.05;

}  // namespace

Ensemble::Ensemble(const Shape& shape, const TrainOptions& settings, const Dataset& data,
                   std::span<const Fold> folds, Random random, Workers& workers, bool has_rivals)
    : shape_(shape), settings_(settings), data_(data), members_(folds.size()) {
  const Engine& engine = engine_of(settings.device);
  workers.for_each(folds.size(), [&](std::size_t m, std::size_t /*part*/) {
    Member& member = members_[m] = {&folds[m], random.fork(folds[m].member)};
    const RowList& rows = folds[m].training;
    Descent descent = descent_for(shape, settings, rows.size());
    descent.alone = folds.size() == 1 && !has_rivals;
    member.learner = engine.learner(
        shape, objective_for(settings), descent,
        {initial_parameters(shape, settings, data.inputs, rows, member.random.fork(0))});
  });
}

// With no validation rows, the last hundredth of a long run competes on the training rows, so that
// the noise of its very last steps does not decide the model.
bool Ensemble::competes() const {
  const int closing = *settings_.epochs / 100;
  return validates() || (closing >= 2 && standing_.epochs > *settings_.epochs - closing);
}

Lesson Ensemble::next_lesson(const Member& member, RowList& order) const {
  // An epoch's draws depend on its number alone, so a checkpoint need hold no generator.
  Random random = member.random.fork(standing_.epochs);
  order = member.fold->training;
  if (*settings_.shuffle) random.shuffle(order);
  const double batches = std::ceil(static_cast<double>(order.size()) / *settings_.batch_size);
  const auto pace = [this, per_step = 1 / (batches * *settings_.epochs)](std::uint64_t step) {
    Pace planned = pace_at(settings_, static_cast<double>(step) * per_step, per_step);
    planned.rate *= standing_.rate_scale;
    return planned;
  };
  const bool measures = settings_.record_gradients && &member == members_.data();
  Lesson lesson{member.learner.get(), data_.examples(), {order, pace, random, {}, measures}};
  if (competes()) lesson.judged = validates() ? member.fold->validation : member.fold->training;
  return lesson;
}

void Ensemble::train_epoch(std::span<Ensemble* const> ensembles, Workers& workers,
                           const std::function<bool()>& should_stop) {
  std::vector<std::pair<const Ensemble*, const Member*>> pupils;
  for (Ensemble* ensemble : ensembles) {
    ++ensemble->standing_.epochs;
    for (const Member& member : ensemble->members_) pupils.emplace_back(ensemble, &member);
  }
  std::vector<RowList> orders(pupils.size());
  std::vector<Lesson> lessons(pupils.size());
  workers.for_each(pupils.size(), [&](std::size_t p, std::size_t /*part*/) {
    lessons[p] = pupils[p].first->next_lesson(*pupils[p].second, orders[p]);
    lessons[p].epoch.should_stop = should_stop;
  });
  engine_of(ensembles[0]->settings_.device).teach(lessons, workers);
  std::span<const Lesson> rest = lessons;
  for (Ensemble* ensemble : ensembles) {
    ensemble->conclude(rest.first(ensemble->members_.size()));
    rest = rest.subspan(ensemble->members_.size());
  }
}

void Ensemble::conclude(std::span<const Lesson> lessons) {
  double judged = 0;
  standing_.loss = 0;
  for (std::size_t m = 0; m < members_.size(); ++m) {
    members_[m].result = lessons[m].result;
    standing_.loss += lessons[m].result.loss / static_cast<double>(members_.size());
    judged += lessons[m].judged_loss / static_cast<double>(members_.size());
  }
  has_diverged_ = !std::isfinite(standing_.loss + judged);
  if (has_diverged_) return;
  if (validates()) standing_.validation_loss = judged;
  keep_if_best(judged);
  if (settings_.schedule == Schedule::plateau) follow_plateau();
}

bool Ensemble::is_whole() const {
  return std::all_of(members_.begin(), members_.end(),
                     [](const Member& member) { return member.result.complete; });
}

// Members overfit one by one before their average does, so across folds a later epoch is kept
// unless it is clearly worse.
void Ensemble::keep_if_best(double loss) {
  const double slack = settings_.validation ? 1 : kFoldSlack;
  const double lowest = standing_.best_loss.value_or(INFINITY);
  if (competes() && loss >= slack * lowest) return;
  standing_.best_epoch = standing_.epochs;
  standing_.best_loss.reset();
  if (!competes()) return;
  standing_.best_loss = std::min(loss, lowest);
  for (Member& member : members_) member.best = member.learner->parameters();
}

void Ensemble::follow_plateau() {
  const double loss = standing_.validation_loss.value_or(standing_.loss);
  if (loss < standing_.lowest_loss.value_or(INFINITY)) {
    standing_.lowest_loss = loss;
    standing_.flat_epochs = 0;
  } else if (++standing_.flat_epochs == kPlateauEpochs) {
    standing_.rate_scale *= kPlateauCut;
    standing_.flat_epochs = 0;
  }
}

void Ensemble::check_finite() const {
  if (!has_diverged_) return;
  const bool is_unscaled = settings_.scaling == Scaling::none || settings_.output_activation;
  throw Diverged(fmt::format(
      "training diverged in epoch {}: the loss is no longer finite. The likely cause is too high a "
      "learning rate ({}){}. Try --learning-rate {:g} or --clip 1.",
      standing_.epochs, *settings_.learning_rate,
      is_unscaled ? " for numbers that are not scaled" : "", *settings_.learning_rate / 10));
}

std::optional<Ending> Ensemble::ending() const {
  const Standing& now = standing_;
  if (now.epochs > 0 && settings_.target_loss && now.loss <= *settings_.target_loss)
    return Ending::target_loss;
  const bool is_stale =
      *settings_.patience > 0 && now.epochs - now.best_epoch >= *settings_.patience;
  if (is_stale && validates()) return Ending::patience;
  if (now.epochs >= *settings_.epochs) return Ending::epochs;
  return std::nullopt;
}

EpochReport Ensemble::report() const {
  const double rate = pace_at(settings_, (standing_.epochs - 1.0) / *settings_.epochs, 0).rate;
  return {standing_.epochs,
          *settings_.epochs,
          standing_.loss,
          standing_.validation_loss,
          rate * standing_.rate_scale,
          0,
          members_[0].result.gradients};
}

std::vector<Network> Ensemble::networks() const {
  std::vector<Network> result;
  result.reserve(members_.size());
  for (const Member& member : members_) {
    result.push_back({shape_, standing_.best_loss ? member.best : member.learner->parameters()});
  }
  return result;
}

EnsembleState Ensemble::state() const {
  EnsembleState result{standing_};
  for (const Member& member : members_) {
    result.learners.push_back(member.learner->state());
    result.best.push_back(member.best);
  }
  return result;
}

void Ensemble::restore(const EnsembleState& state) {
  standing_ = state.standing;
  for (std::size_t m = 0; m < members_.size(); ++m) {
    members_[m].learner->restore(state.learners[m]);
    if (standing_.best_loss) members_[m].best = state.best[m];
  }
}

}  // namespace saltus
