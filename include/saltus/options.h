// Training options. Each is declared once, with its meaning, in options.def.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "saltus/choices.h"
#include "saltus/cluster.h"
#include "saltus/table.h"

namespace saltus {

struct LayerWeights {
  std::vector<std::vector<double>> weights{};  ///< [inputs][units]
  std::vector<double> biases{};                ///< [units]; empty is all zeros.
};

struct EpochReport {
  int epoch = 0;  ///< From 1.
  int epochs = 0;
  double loss = 0;
  std::optional<double> validation_loss;
  double learning_rate = 0;
  double seconds = 0;               ///< Since training began.
  std::vector<double> gradients{};  ///< If recorded: each layer's RMS at the first step.
};

/// An option's field. Text that is not given is empty, and the seed is always set.
template <class T>
using Given = std::conditional_t<std::is_same_v<T, std::string> || std::is_same_v<T, Names> ||
                                     std::is_same_v<T, std::uint64_t>,
                                 T, std::optional<T>>;

/// What the user gave. An option that is left unset takes the recipe's value.
struct TrainOptions {
#define SALTUS_OPTION(name, type, ...) Given<type> name{};
#define SALTUS_RUN_OPTION(name, type, value, ...) type name = value;
#include "saltus/options.def"

  bool record_gradients = false;
  /// Starting weights, first layer first. They also decide `layers`.
  std::vector<LayerWeights> weights{};
  /// Rows to validate on, in place of a share of the training table.
  const Table* validation_table = nullptr;
  /// Called after each epoch; false ends training, which keeps the best weights so far.
  /// A search calls it after each network instead, from one thread at a time.
  std::function<bool(const EpochReport&)> on_epoch{};
  /// Called within an epoch that is long, with the share of all the epochs that is done.
  std::function<void(double)> on_progress{};
  /// Polled on the calling thread, within epochs too; on true, Interrupted is thrown.
  std::function<bool()> interrupted{};
  /// When the time limit began to run, if that was before the call, as when a file was read first.
  std::optional<std::chrono::steady_clock::time_point> started{};
  /// Runs all of a queue's fits elsewhere, such as on a cluster. Only a search has such queues.
  std::function<void(FitQueue&)> dispatch{};
};

/// Throws a UsageError for an option that is out of range. Training does this too.
void check_ranges(const TrainOptions& options);

/// The threads that a `threads` option gives: no more than affinity and quota allow, and all of
/// those for 0.
std::size_t thread_count(int requested);

/// Calls `visit(name, field, help)` for each option that shapes the model and is stored in it.
template <class Options, class Visit>
void visit_model_options(Options& o, Visit&& visit) {
#define SALTUS_OPTION(name, type, value, range, scope, heading, help) visit(#name, o.name, help);
#include "saltus/options.def"
}

/// The same for the options that only concern one run.
template <class Options, class Visit>
void visit_run_options(Options& o, Visit&& visit) {
#define SALTUS_OPTION(...)
#define SALTUS_RUN_OPTION(name, type, value, range, scope, heading, help) \
  visit(#name, o.name, help);
#include "saltus/options.def"
}

}  // namespace saltus
