// What each command prints for a person.
#pragma once

#include <string>

#include "saltus/saltus.h"

namespace saltus::cli {

std::string training_text(const Model& model, const std::string& path);
std::string scores_text(const Scores& scores);
std::string folds_text(const CrossValidation& result);
std::string description_text(const Table& table, const Description& description);

}  // namespace saltus::cli
