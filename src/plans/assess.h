// From finished fits to a model, with the scores and findings of its training summary.
#pragma once

#include "plans/problem.h"

namespace saltus {

/// A network of the model, and its outputs on its fold.
struct Trained {
  const Shape* shape;
  const MemberState* member;
};

/// The rows that a model is scored on, each with its view of the Dataset and its outputs.
struct HeldOut {
  RowList rows;
  std::vector<std::size_t> views;
  std::vector<float> outputs;
};

std::vector<Trained> members_of(const Shape& shape, const FitState& result);

/// On the held-out rows, or else the training rows.
Scores held_out_scores(const Problem& problem, std::span<const Trained> networks);

/// The problem's model with these networks, and the scores of the `judged` ones, which were trained
/// on its folds. The summary gets the history of `first`.
Model finish_model(Problem& problem, std::span<const Trained> networks,
                   std::span<const Trained> judged, const FitState& first, Runner& runner);

}  // namespace saltus
