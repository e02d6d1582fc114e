// Results as text for a terminal, as JSON, and as one HTML page that needs no network.
#pragma once

#include <string>
#include <vector>

#include "saltus/lab.h"
#include "saltus/train.h"

namespace saltus {

/// What training gave, of a model that was trained and not loaded.
std::string to_text(const Model& trained);
std::string to_text(const Scores& scores);
std::string to_text(const CrossValidation& result);
std::string to_text(const Table& table, const Description& description);
std::string to_text(const Inspection& inspection);
std::string to_text(const Explanation& explanation);
std::string to_text(const Comparison& comparison);
std::string to_text(const std::vector<ActivationReport>& activations);

std::string json_of(const Model& trained);
std::string json_of(const Scores& scores);
std::string json_of(const CrossValidation& result);
std::string json_of(const Table& table, const Description& description);
std::string json_of(const Inspection& inspection);
std::string json_of(const Explanation& explanation);
std::string json_of(const Comparison& comparison);
std::string json_of(const std::vector<ActivationReport>& activations);

/// `source` names the table that was scored.
std::string to_html(const Model& model, const Scores& scores, const std::string& source = "");
/// A training report is of a model inspected on its own training table. It shows the scores and
/// findings from the held-out rows, as those on the whole table would flatter.
std::string to_html(const Inspection& inspection, bool is_training_report = false);
std::string to_html(const Comparison& comparison);
std::string to_html(const std::vector<ActivationReport>& activations);

}  // namespace saltus
