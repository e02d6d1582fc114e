// Chooses the columns worth using, and fits their encoder.
#pragma once

#include <string>
#include <vector>

#include "encode/encoder.h"

namespace saltus {

struct EncodingPlan {
  std::vector<std::size_t> candidates;  // columns of the table
  Scaling scaling = Scaling::standard;
  std::size_t knots = 0;       // most for a rank; 0 is no embeddings at all
  bool keep_constant = false;  // given weights, or chunks to come, need every column
};

struct FittedEncoder {
  Encoder encoder;
  std::vector<ColumnReport> ignored;
  std::vector<std::string> warnings;
};

/// Every statistic comes from `rows` alone.
FittedEncoder fit_encoder(const Table& table, RowSpan rows, const EncodingPlan& plan,
                          Workers& workers);

}  // namespace saltus
