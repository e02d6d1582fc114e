// The unit of training, and its state.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/dataset.h"
#include "train/folds.h"

namespace saltus {

class RowStore;

/// One set of settings, trained on some folds. It has a network, or member, for each of them.
struct Fit {
  std::size_t id = 0;  // within its job
  Settings settings{};
  Shape shape{};
  const Dataset* data = nullptr;  // these two are borrowed
  std::span<const Fold> folds{};
  double deadline = INFINITY;      // in the runner's seconds
  std::uint64_t variant = 0;       // each has random numbers of its own
  bool selects_epoch = true;       // if not, the last epoch is kept, and none is validated
  bool will_continue = false;      // the optimiser's state is wanted, and no outputs
  LearnerState<float> start{};     // without parameters, they are drawn
  const RowStore* more = nullptr;  // further rows, on which every member trains
  RowList muted{};                 // inputs that drawn parameters ignore for good
  bool ends_on_turning = false;    // once the validation loss has clearly risen
  double logit_factor = 1;         // calibrates members that have no validation rows

  const Fold& fold_of(std::size_t member) const { return folds[member - folds[0].member]; }
};

struct Progress {
  int epochs = 0;
  double loss = 0;  // these two are the last epoch's
  std::optional<double> validation_loss{};
  int kept_epoch = 0;
  int lowest_epoch = 0;  // the epoch with the lowest loss of those that could be kept
  std::optional<double> lowest_loss{};
  std::optional<double> plateau_loss{};  // these three are the plateau schedule's
  int flat_epochs = 0;
  double rate_scale = 1;
  bool has_diverged = false;
  double logit_factor = 1;  // by which a result is calibrated
};

struct MemberState {
  std::size_t fold = 0;  // as Fold::member
  LearnerState<float> learner{};
  std::vector<float> kept{};     // the parameters of the kept epoch
  std::vector<float> outputs{};  // on the fold's scored_rows
};

/// A fit between two epochs; or, with an ending, its result. A result has calibrated parameters and
/// outputs, but no learner's state, and it has no members at all if training diverged.
struct FitState {
  std::size_t id = 0;
  Progress progress{};
  std::vector<EpochReport> history{};
  std::vector<MemberState> members{};
  std::optional<Ending> ending{};

  /// Whether it is a usable result that was not cut short.
  bool is_whole() const { return ending && ending != Ending::time_limit && !members.empty(); }
};

/// The form in which a state is kept in a checkpoint, and comes back from another machine.
std::string to_bytes(const FitState& state);
/// `name` is for errors.
FitState state_from(std::string_view bytes, const std::string& name);
/// Throws unless the state, which came from outside, has the sizes that the fit needs.
void check_state(const Fit& fit, const FitState& state);

/// Throws an Error that names the epoch and the likely cause, if training diverged.
void check_finite(const Fit& fit, const FitState& result);

}  // namespace saltus
