#include "train/trainer.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "train/calibrate.h"
#include "train/design.h"
#include "train/initialise.h"
#include "train/row_store.h"

namespace saltus {
namespace {

constexpr int kPlateauEpochs = 5;
constexpr double kPlateauCut = 0.5;
constexpr double kFoldSlack = 1.05;

std::size_t batch_count(const Fold& fold, const Settings& settings) {
  return (fold.training.size() + settings.batch_size - 1) / settings.batch_size;
}

// A last batch of a few rows would be a noisy step at the end of every page, so those rows, which
// are drawn anew each epoch, are passed over.
std::size_t rows_to_use(std::size_t page_rows, const Settings& settings) {
  const std::size_t batch = settings.batch_size;
  return page_rows > batch && 4 * (page_rows % batch) < batch ? page_rows / batch * batch
                                                              : page_rows;
}

// A round is some tens of milliseconds. It depends on the shapes alone, so that results do too.
std::size_t rounds_in_epoch(const Fit& fit) {
  const std::uint64_t work =
      engine_of(fit.settings.device).rows_at_once() * 5'000'000ULL;  // rows × parameters
  std::size_t rounds =
      1 + fit.folds[0].training.size() * (parameter_count(fit.shape) + 2000ULL) / work;
  for (const Fold& fold : fit.folds) rounds = std::min(rounds, batch_count(fold, fit.settings));
  return rounds;
}

}  // namespace

Trainer::Trainer(const Fit& fit, std::optional<FitState> saved, bool alone, Workers& workers)
    : fit_(fit),
      members_(fit.folds.size()),
      page_order_(fit.more != nullptr ? fit.more->pages() : 0),
      rounds_(pages() + rounds_in_epoch(fit)) {
  for (std::size_t page = 0; page < pages(); ++page)
    page_batches_ += (rows_to_use(fit.more->rows_in(page), settings_) + settings_.batch_size - 1) /
                     settings_.batch_size;
  Random random = random_for(settings_, Stream::members);
  if (fit.variant != 0) random = random.fork(~fit.variant);
  workers.for_each(members_.size(), [&](std::size_t m, std::size_t /*part*/) {
    Member& member = members_[m] = {random.fork(fit.folds[m].member)};
    const RowList& rows = fit.folds[m].training;
    LearnerState<float> start = saved ? saved->members[m].learner : fit.start;
    if (start.parameters.empty())
      start.parameters = initial_parameters(fit, fit.folds[m], member.random.fork(0));
    OptimizerSettings optimizer =
        optimizer_for(fit.shape, settings_, rows.size() + (pages() > 0 ? fit.more->rows_in(0) : 0));
    optimizer.alone = alone && members_.size() == 1;
    optimizer.shards = shards_for(members_.size());
    member.learner =
        engine_of(settings_.device).learner(fit.shape, objective_for(settings_), optimizer, start);
    if (saved) member.kept = std::move(saved->members[m].kept);
  });
  if (saved) std::tie(progress_, history_) = std::tie(saved->progress, saved->history);
  ending_ = due_ending();
}

// The rows whose loss decides whether the running epoch is kept. With no validation rows, the last
// hundredth of a long run is compared on the training rows, so that the noise of its very last
// steps does not decide the model.
RowSpan Trainer::selection_rows(std::size_t member) const {
  if (validates()) return fit_.folds[member].validation;
  const int closing = settings_.epochs / 100;
  return closing >= 2 && progress_.epochs >= settings_.epochs - closing
             ? fit_.folds[member].training
             : RowSpan();
}

void Trainer::begin_round() {
  if (round_ >= pages()) return;
  if (round_ == 0) {
    page_order_ = all_rows(pages());
    random_for(settings_, Stream::pages).fork(progress_.epochs).shuffle(page_order_);
  }
  fit_.more->load(page_order_[round_], page_);
  static std::atomic<std::size_t> loads = 0;
  page_.version = ++loads;
}

RowSpan Trainer::round_rows(std::size_t m) {
  Member& member = members_[m];
  if (round_ < pages()) {
    member.page_order = all_rows(page_.rows);
    member.dropout.fork(~round_).fork(0).shuffle(member.page_order);
    return RowSpan(member.page_order).first(rows_to_use(page_.rows, settings_));
  }
  const std::size_t batches = batch_count(fit_.folds[m], settings_);
  const auto edge = [&](std::size_t round) {
    return std::min(batches * (round - pages()) / (rounds_ - pages()) * settings_.batch_size,
                    member.order.size());
  };
  return RowSpan(member.order).subspan(edge(round_), edge(round_ + 1) - edge(round_));
}

EpochJob Trainer::job(std::size_t m) {
  Member& member = members_[m];
  if (round_ == 0) {
    // An epoch's draws depend on its number alone, so a checkpoint need hold no generator.
    member.dropout = member.random.fork(progress_.epochs + 1);
    member.order = fit_.folds[m].training;
    if (settings_.shuffle) member.dropout.shuffle(member.order);
  }
  const std::size_t batches = page_batches_ + batch_count(fit_.folds[m], settings_);
  const auto rates =
      [this, per_step = 1 / (static_cast<double>(batches) * settings_.epochs)](std::uint64_t step) {
        const double place = std::min(schedule_at(static_cast<double>(step) * per_step), 1.0);
        StepRates planned = rates_at(settings_, place, per_step * speed_);
        planned.rate *= progress_.rate_scale;
        return planned;
      };
  const Epoch epoch{.order = round_rows(m),
                    .rates = rates,
                    .random = round_ == 0 ? member.dropout : member.dropout.fork(~round_),
                    .records_gradients = settings_.record_gradients && m == 0 && round_ == 0};
  return {member.learner.get(),
          round_ < pages() ? page_.examples() : fit_.data->examples(fit_.folds[m].view), epoch,
          round_ + 1 == rounds_ ? selection_rows(m) : RowSpan()};
}

EpochReport* Trainer::finish_round(std::span<const EpochJob> jobs, bool is_late, Workers& workers) {
  if (round_++ == 0) members_[0].gradients = jobs[0].result.gradients;
  bool is_complete = true;
  for (const EpochJob& job : jobs) {
    is_complete = is_complete && job.result.complete;
    loss_sum_ += job.result.loss * static_cast<double>(job.epoch.order.size());
    row_count_ += static_cast<double>(job.epoch.order.size());
  }
  if (is_complete && !is_late && round_ < rounds_) return nullptr;

  double selection_loss = 0;
  for (std::size_t m = 0; m < members_.size() && !selection_rows(m).empty(); ++m) {
    const double loss = round_ == rounds_
                            ? jobs[m].validation_loss
                            : members_[m].learner->loss(fit_.data->examples(fit_.folds[m].view),
                                                        selection_rows(m), workers);
    selection_loss += loss / static_cast<double>(members_.size());
  }
  end_epoch(selection_loss);
  if (progress_.has_diverged) return nullptr;
  if (is_complete && round_ == rounds_) round_ = 0;
  if (round_ == 0) ending_ = due_ending();
  if (!ending_ && (is_late || !is_complete)) ending_ = Ending::time_limit;
  return &history_.back();
}

void Trainer::end_epoch(double selection_loss) {
  const bool competes = !selection_rows(0).empty();
  const double rate =
      rates_at(settings_, std::min(schedule_at(1.0 * progress_.epochs / settings_.epochs), 1.0), 0)
          .rate;
  Progress& p = progress_;
  ++p.epochs;
  p.loss = std::exchange(loss_sum_, 0) / std::exchange(row_count_, 0);
  p.has_diverged = !std::isfinite(p.loss + selection_loss);
  if (p.has_diverged) return;
  if (validates()) p.validation_loss = selection_loss;
  history_.push_back({p.epochs, settings_.epochs, p.loss, p.validation_loss, rate * p.rate_scale, 0,
                      members_[0].gradients});
  if (settings_.schedule == Schedule::plateau) follow_plateau();

  // Members overfit before their average does, so across folds a later epoch is kept unless it is
  // clearly worse.
  const double lowest = p.lowest_loss.value_or(INFINITY);
  if (competes && selection_loss < lowest)
    std::tie(p.lowest_epoch, p.lowest_loss) = std::pair(p.epochs, selection_loss);
  if (competes && selection_loss >= lowest * (settings_.has_folds() ? kFoldSlack : 1)) return;
  p.kept_epoch = p.epochs;
  if (!competes) p.lowest_loss.reset();
  for (Member& member : members_)
    member.kept = competes ? member.learner->parameters() : std::vector<float>();
}

void Trainer::follow_plateau() {
  const double loss = progress_.validation_loss.value_or(progress_.loss);
  if (loss < progress_.plateau_loss.value_or(INFINITY)) {
    progress_.plateau_loss = loss;
    progress_.flat_epochs = 0;
  } else if (++progress_.flat_epochs == kPlateauEpochs) {
    progress_.rate_scale *= kPlateauCut;
    progress_.flat_epochs = 0;
  }
}

// The validation loss is noisy while the rate is high. So a run has turned only if, in the second
// half of its schedule, that loss stays well above both an early low and the training loss.
bool Trainer::has_turned() const {
  constexpr int kEpochs = 3;
  constexpr double kRise = 1.15;
  const Progress& p = progress_;
  if (!fit_.ends_on_turning || !validates() || 2 * p.epochs < settings_.epochs ||
      p.epochs - p.kept_epoch < kEpochs || 2 * p.lowest_epoch > p.epochs)
    return false;
  return std::ranges::all_of(std::span(history_).last(kEpochs), [&](const EpochReport& epoch) {
    return *epoch.validation_loss > kRise * std::max(*p.lowest_loss, epoch.loss);
  });
}

std::optional<Ending> Trainer::due_ending() const {
  const Progress& p = progress_;
  if (p.epochs > 0 && p.loss <= settings_.target_loss) return Ending::target_loss;
  if (validates() && settings_.patience > 0 && p.epochs - p.lowest_epoch >= settings_.patience)
    return Ending::patience;
  if (p.epochs < settings_.epochs && has_turned()) return Ending::patience;
  return p.epochs >= settings_.epochs ? std::optional(Ending::epochs) : std::nullopt;
}

void Trainer::finish_within(double rounds) {
  const double all = static_cast<double>(rounds_) * settings_.epochs;
  const auto done = static_cast<double>(rounds_ * progress_.epochs + round_);
  if (speed_ == 1 && rounds >= all - done) return;
  anchor_ = {done / all, std::min(schedule_at(done / all), 1.0)};
  speed_ = (1 - anchor_.second) * all / std::max(std::min(std::floor(rounds), all - done), 1.0);
}

FitState Trainer::state() const {
  FitState state{fit_.id, progress_, history_};
  for (std::size_t m = 0; m < members_.size(); ++m)
    state.members.push_back({fit_.folds[m].member, members_[m].learner->state(), members_[m].kept});
  return state;
}

FitState Trainer::result(Workers& workers) const {
  // A time limit that ends the very first round may leave some members hardly begun.
  const bool may_be_uneven = progress_.epochs == 1 && round_ == 1;
  FitState result =
      fit_.will_continue || may_be_uneven ? state() : FitState{fit_.id, progress_, history_};
  result.ending = ending_.value_or(Ending::epochs);
  std::vector<MemberState>& members = result.members;
  members.resize(progress_.has_diverged ? 0 : members_.size());
  if (fit_.will_continue || members.empty()) return result;

  for (std::size_t m = 0; m < members.size(); ++m) {
    const Member& own = members_[m];
    members[m] = {fit_.folds[m].member,
                  {.steps = members[m].learner.steps},
                  own.kept.empty() ? own.learner->parameters() : own.kept};
  }
  const auto steps = [](const MemberState& member) { return member.learner.steps; };
  const std::uint64_t most = steps(*std::ranges::max_element(members, {}, steps));
  std::erase_if(members, [&](const MemberState& member) { return 2 * steps(member) < most; });
  if (settings_.calibrate && progress_.epochs > 0)
    result.progress.logit_factor = calibrate(fit_, members, workers);
  for (MemberState& member : members) {
    const Fold& fold = fit_.fold_of(member.fold);
    member.outputs =
        outputs_on(settings_.device, fit_.shape, member.kept, fit_.data->examples(fold.view),
                   fold.scored_rows(fit_.shape.outputs()), workers);
    result.progress.has_diverged =
        result.progress.has_diverged || !all_finite(member.outputs) || !all_finite(member.kept);
  }
  if (result.progress.has_diverged) members.clear();
  return result;
}

}  // namespace saltus
