// Parts of a model's description that several reports share.
#pragma once

#include "report/format.h"
#include "saltus/model.h"

namespace saltus {

std::string findings_text(const std::vector<Finding>& findings);
/// "standard: 5 networks, layers 128,128,128 with mish"
std::string recipe_text(const Model& model);
/// A header, then the settings that won a search.
std::vector<Row> winner_rows(const Search& search);
/// Those rows after a blank line; nothing for a model without a search.
std::string winners_text(const Model& model);

}  // namespace saltus
