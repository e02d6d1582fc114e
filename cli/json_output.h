// What --json prints.
#pragma once

#include <string>

#include "saltus/saltus.h"

namespace saltus::cli {

std::string training_json(const Model& model, const std::string& path);
std::string scores_json(Task task, const Scores& scores);
std::string folds_json(const CrossValidation& result);
std::string description_json(const Table& table, const Description& description);

}  // namespace saltus::cli
