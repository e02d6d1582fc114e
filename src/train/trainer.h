// One fit on its way through the epochs: its schedule, the epoch that it keeps, and when it ends.
// The members train in step and keep the same epoch, by their mean loss, because each one's own
// best epoch would follow the noise of its few validation rows.
//
// A long epoch goes in several rounds. The time limit can then end it with all the members equally
// trained. Each page of a RowStore is a round too, and those come first.
#pragma once

#include <memory>

#include "train/fit.h"

namespace saltus {

class Trainer {
 public:
  /// The fit must outlive it. If it is `alone`, no other fit trains at the same time.
  Trainer(const Fit& fit, std::optional<FitState> saved, bool alone, Workers& workers);

  const Fit& fit() const { return fit_; }
  bool has_ended() const { return ending_ || progress_.has_diverged; }
  void end(Ending why) { ending_ = why; }

  /// Loads the next round's page, if it has one.
  void begin_round();
  /// The share of the planned epochs that is done.
  double share_done() const {
    return (progress_.epochs + static_cast<double>(round_) / static_cast<double>(rounds_)) /
           settings_.epochs;
  }
  /// A member's part in the next round. Threads may call it for different members at once.
  EpochJob job(std::size_t member);
  /// Takes the round's jobs, once they are done. With `is_late`, training ends here. Returns the
  /// epoch's report if the round ended one.
  EpochReport* finish_round(std::span<const EpochJob> jobs, bool is_late, Workers& workers);
  /// Shortens the rest of the schedule, if need be, so that it ends within so many more rounds.
  void finish_within(double rounds);

  /// False if the last epoch was cut short.
  bool is_between_epochs() const { return round_ == 0; }
  const Progress& progress() const { return progress_; }
  const std::vector<EpochReport>& history() const { return history_; }
  /// As they are now, and not of the kept epoch.
  std::vector<float> parameters(std::size_t member) const {
    return members_[member].learner->parameters();
  }
  FitState state() const;
  FitState result(Workers& workers) const;

 private:
  struct Member {
    Random random{0};
    std::unique_ptr<Learner<float>> learner{};
    std::vector<float> kept{};
    RowList order{};  // these three are this epoch's
    Random dropout{0};
    std::vector<double> gradients{};
    RowList page_order{};
  };

  bool validates() const { return fit_.selects_epoch && !fit_.folds[0].validation.empty(); }
  std::size_t pages() const { return page_order_.size(); }
  RowSpan round_rows(std::size_t member);
  RowSpan selection_rows(std::size_t member) const;
  double schedule_at(double planned) const {
    return anchor_.second + (planned - anchor_.first) * speed_;
  }
  void end_epoch(double selection_loss);
  void follow_plateau();
  bool has_turned() const;
  std::optional<Ending> due_ending() const;

  const Fit& fit_;
  const Settings& settings_ = fit_.settings;
  std::vector<Member> members_;
  Progress progress_;
  std::vector<EpochReport> history_;
  std::optional<Ending> ending_;

  RowList page_order_;  // this epoch's
  Dataset page_;
  std::size_t page_batches_ = 0;  // in an epoch
  std::size_t rounds_ = 1;        // in an epoch
  std::size_t round_ = 0;         // those of this epoch that are done
  double loss_sum_ = 0, row_count_ = 0;
  // From the anchor, a share of the planned steps and its place in the schedule, the schedule runs
  // at this speed.
  std::pair<double, double> anchor_{0, 0};
  double speed_ = 1;
};

}  // namespace saltus
