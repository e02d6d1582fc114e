// The columns of new rows that are not distributed as they were in training.
#pragma once

#include "model/model_data.h"

namespace saltus {

/// At most one finding for each column. The model must have a profile.
std::vector<Finding> findings_of_drift(const ModelData& model, Binding& binding, Workers& workers);

}  // namespace saltus
