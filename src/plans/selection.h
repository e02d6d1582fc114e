// Judging trials by their held-out outputs, alone and averaged, and picking the ensemble.
#pragma once

#include <span>
#include <vector>

#include "plans/problem.h"

namespace saltus {

struct Trial {
  std::size_t number = 0;
  Settings settings{};
  Shape shape{};
  std::vector<FitState> fits{};  // one for each fold; empty until it is done
  std::size_t asked = 0;         // the folds handed out
  std::optional<double> loss{};  // once it is a finalist

  bool is_standard() const { return number == 0; }
  /// Whether its first so many folds are done.
  bool has(std::size_t folds) const;
};

using Trials = std::vector<Trial*>;

class Selection {
 public:
  explicit Selection(const Problem& problem);

  /// Of the trials' mean output, on the first so many folds.
  double loss(const Trials& blend, std::size_t folds) const;
  /// Those that have so many folds, best first, by their loss alone or averaged with `partner`.
  Trials ranked(Trials trials, std::size_t folds, Trial* partner = nullptr) const;
  /// A few of the trials, which have all their folds and are ranked, chosen one by one for their
  /// average's loss.
  Trials pick(Trials trials) const;

 private:
  const Problem& problem_;
  std::vector<Dataset> held_out_;  // each fold's scored rows, without inputs
};

}  // namespace saltus
