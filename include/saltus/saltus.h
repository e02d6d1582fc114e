// Saltus: backpropagation networks for tables.
//
//   saltus::Model model = saltus::train(saltus::read_table("homes.csv"), {.target = "price"});
//   model.save("homes.saltus");
#pragma once

#include "saltus/error.h"
#include "saltus/exchange.h"
#include "saltus/files.h"
#include "saltus/lab.h"
#include "saltus/mlp.h"
#include "saltus/model.h"
#include "saltus/process.h"
#include "saltus/report.h"
#include "saltus/row_predictor.h"
#include "saltus/source.h"
#include "saltus/table.h"
#include "saltus/text.h"
#include "saltus/train.h"
