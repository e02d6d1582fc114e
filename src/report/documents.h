// Results as JSON values, for json.cc to print and html.cc to put in a page.
#pragma once

#include "model/json.h"
#include "saltus/report.h"

namespace saltus {

Json document(const Model& trained);
Json document(const Scores& scores);
Json document(const Inspection& inspection);
Json document(const BackwardPass& pass);
Json document(const Comparison& comparison);
Json document(const std::vector<ActivationReport>& activations);

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Curves, hits, false_alarms, roc, calibration)

}  // namespace saltus
