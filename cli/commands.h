#pragma once

#include "arguments.h"

namespace saltus::cli {

void run_train(Arguments& arguments);
void run_cv(Arguments& arguments);
void run_predict(Arguments& arguments);
void run_evaluate(Arguments& arguments);
void run_describe(Arguments& arguments);

}  // namespace saltus::cli
