#pragma once

#include "arguments.h"

namespace saltus::cli {

void run_train(Arguments& arguments);
void run_cv(Arguments& arguments);
void run_predict(Arguments& arguments);
/// Writes the predictions, or the contributions to them, for each row of the file.
void write_rows(Arguments& arguments, const Model& model);
void run_evaluate(Arguments& arguments);
void run_describe(Arguments& arguments);

void run_distill(Arguments& arguments);
void run_export(Arguments& arguments);
void run_import(Arguments& arguments);
void run_compare(Arguments& arguments);
void run_inspect(Arguments& arguments);
void run_explain(Arguments& arguments);
void run_activations(Arguments& arguments);
void run_playground(Arguments& arguments);

}  // namespace saltus::cli
