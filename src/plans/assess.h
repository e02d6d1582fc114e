// From finished fits to a model, with the scores and findings of its training summary.
#pragma once

#include "plans/problem.h"

namespace saltus {

/// A network of the model, and its outputs on its fold.
struct Trained {
  const Shape* shape;
  const MemberState* member;
};

std::vector<Trained> members_of(const Shape& shape, const FitState& result);

/// On the held-out rows, or else the training rows. Across folds, a row's output comes from the
/// networks that did not train on it; otherwise from all of them, just as the model predicts.
Scores held_out_scores(const Problem& problem, std::span<const Trained> networks);

/// The problem's model with these networks, and the scores of the `judged` ones, which were trained
/// on its folds. The summary gets the history of `first`.
Model finish_model(Problem& problem, std::span<const Trained> networks,
                   std::span<const Trained> judged, const FitState& first, Runner& runner);

}  // namespace saltus
