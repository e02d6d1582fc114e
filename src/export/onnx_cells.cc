#include "export/onnx_cells.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/text.h"

namespace saltus::onnx {
namespace {

template <class Op>
std::vector<double> each(Batch<Op> batch, double Op::*field, double factor = 1) {
  std::vector<double> values;
  for (const Op* one : batch) values.push_back(factor * (one->*field));
  return values;
}

}  // namespace

// ONNX Runtime drops the addition of a lone constant that is zero as a float, so a tiny one is
// added at a larger scale.
Term<double> shifted(const Term<double>& x, const std::vector<double>& by) {
  if (by.size() > 1 || by[0] == 0 || std::abs(by[0]) > 1e-30)
    return x.apply("Add", {x.graph->doubles(by)});
  return (x * (1 / by[0]) + 1.0) * by[0];
}

std::string emit_all(Batch<op::ReadNumber> reads, Term<double> numbers) {
  for (const double marker : reads[0]->markers)
    numbers = numbers.apply("Equal", {numbers.constant(marker)})
                  .apply("Where", {numbers.constant(NAN), numbers.name});
  return numbers.name;
}

std::string emit_all(Batch<op::Fill> fills, const Term<double>& numbers) {
  return numbers.apply("IsNaN")
      .apply("Where", {numbers.graph->doubles(each(fills, &op::Fill::fill)), numbers.name})
      .name;
}

std::string emit_all(Batch<op::FlagMissing> /*flags*/, const Term<double>& numbers) {
  return numbers.apply("IsNaN").to_float().name;
}

std::string emit_all(Batch<op::Standardise> scalings, const Term<double>& numbers) {
  const Term<double> z =
      shifted(numbers, each(scalings, &op::Standardise::centre, -1))
          .apply("Mul", {numbers.graph->doubles(each(scalings, &op::Standardise::gain))})
          .clip(-scalings[0]->limit, scalings[0]->limit);
  return (scalings[0]->squashes ? z / (z * z * (1.0 / 9) + 1.0).apply("Sqrt") : z).to_float().name;
}

// All the lines' knots are in one table, and each cell finds its piece there by a binary search.
std::string emit_all(Batch<op::Interpolate> lines, const Term<double>& numbers) {
  Graph& graph = *numbers.graph;
  std::size_t pieces = 1;
  for (const op::Interpolate* line : lines)
    pieces = std::max(pieces, std::bit_ceil(line->knots.size() - 1));
  Ints firsts;
  std::vector<double>
      starts;  // [lines, pieces], as are the next three; no number reaches a spare piece
  std::vector<double> lengths;
  std::vector<float> ranks;
  std::vector<float> rises;
  for (const op::Interpolate* line : lines) {
    firsts.push_back(std::ssize(starts));
    for (std::size_t p = 0; p < pieces; ++p) {
      const bool is_spare = p + 1 >= line->knots.size();
      starts.push_back(is_spare ? NAN : line->knots[p]);
      lengths.push_back(is_spare ? 1 : line->knots[p + 1] - line->knots[p]);
      ranks.push_back(is_spare ? 0 : line->ranks[p]);
      rises.push_back(is_spare ? 0 : line->ranks[p + 1] - line->ranks[p]);
    }
  }
  const Term<double> all_starts{&graph, graph.doubles(starts)};
  std::string piece = graph.ints(firsts);
  for (auto step = static_cast<std::int64_t>(pieces / 2); step > 0; step /= 2) {
    const std::string further = graph.node("Add", {piece, graph.ints({step})});
    piece = all_starts.apply("Gather", {further})
                .apply("Less", {numbers.name})
                .apply("Where", {further, piece})
                .name;
  }
  const auto pick = [&](const std::vector<float>& table) {
    return Term<float>{&graph, graph.floats(table, {std::ssize(table)})}.apply("Gather", {piece});
  };
  const Term<double> length = Term<double>{&graph, graph.doubles(lengths)}.apply("Gather", {piece});
  return (pick(ranks) +
          ((numbers - all_starts.apply("Gather", {piece})) / length).clip(0, 1).to_float() *
              pick(rises))
      .name;
}

std::string emit_all(Batch<op::OneHot> hots, const Term<float>& codes) {
  std::vector<float> positions;
  std::vector<float> counts;
  std::vector<float> shares;
  for (const op::OneHot* hot : hots) {
    for (std::size_t i = 0; i < hot->shares.size(); ++i) positions.push_back(static_cast<float>(i));
    counts.resize(positions.size(), static_cast<float>(hot->shares.size()));
    append(shares, hot->shares);
  }
  const auto row = [&](const std::vector<float>& values) {
    return codes.graph->floats(values, {std::ssize(values)});
  };
  return codes.apply("Less", {row(counts)})
      .apply("Where", {codes.apply("Equal", {row(positions)}).to_float().name, row(shares)})
      .name;
}

}  // namespace saltus::onnx
