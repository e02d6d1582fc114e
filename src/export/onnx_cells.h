// The operations on single cells as ONNX nodes. A runtime's cost is mostly per node, so each
// function does one kind of operation for many cells at once, and takes and gives [N, cells].
#pragma once

#include "export/onnx_term.h"
#include "program.h"

namespace saltus::onnx {

template <class Op>
using Batch = std::span<const Op* const>;

/// x + by, where `by` has one number for each column.
Term<double> shifted(const Term<double>& x, const std::vector<double>& by);

/// All must have the same markers.
std::string emit_all(Batch<op::ReadNumber> reads, Term<double> numbers);
std::string emit_all(Batch<op::Fill> fills, const Term<double>& numbers);
std::string emit_all(Batch<op::FlagMissing> flags, const Term<double>& numbers);
/// All must have the same limit, and squash alike.
std::string emit_all(Batch<op::Standardise> scalings, const Term<double>& numbers);
std::string emit_all(Batch<op::Interpolate> lines, const Term<double>& numbers);
/// Each code is repeated in `codes`, once for each of its shares.
std::string emit_all(Batch<op::OneHot> hots, const Term<float>& codes);

}  // namespace saltus::onnx
