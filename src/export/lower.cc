// A model's program: its features' operations, then its networks', then its target's.
#include "base/text.h"
#include "model/model_data.h"
#include "program.h"
#include "table/cells.h"
#include "table/lookup.h"

namespace saltus {
namespace {

using op::Value;

// The categories, their variants in training, and the spellings of a missing value.
std::map<std::string, std::int64_t> codes_of(const SchemaColumn& column, const CellRules& rules) {
  std::map<std::string, std::int64_t> codes;
  if (column.kind != Kind::category) return codes;
  for (const std::string& category : column.categories)
    codes.emplace(category, &category - column.categories.data());
  std::vector<std::string> others(missing_spellings().begin(), missing_spellings().end());
  append(others, rules.missing_texts());
  append(others, column.variants);
  const std::vector<std::int32_t> matches = match_spellings(others, column.categories, rules);
  for (std::size_t i = 0; i < others.size(); ++i) {
    if (matches[i] != kUnknownCode)
      codes.emplace(others[i], matches[i] < 0 ? std::ssize(column.categories) : matches[i]);
  }
  return codes;
}

Value add_embedding(Program& p, const Network& network, Value row) {
  const Embedding& embedding = *network.shape.embedding;
  const std::size_t direct = network.shape.inputs - embedding.tables.size();
  std::vector<Value> parts;
  if (direct > 0) parts.push_back(p.add(op::Slice{row, 0}, direct));
  if (embedding.ranks > 0) {
    const Value ranks = p.add(op::Slice{row, direct - embedding.ranks}, embedding.ranks);
    parts.push_back(
        p.add(op::EmbedRanks{ranks, network.block(Role::frequency), network.block(Role::phase),
                             network.block(Role::mix), network.block(Role::steps), embedding.steps},
              Embedding::kRankOutputs * embedding.ranks));
  }
  op::Floats tables = network.block(Role::table);
  for (std::size_t t = 0; t < embedding.tables.size(); ++t) {
    const std::size_t size = embedding.tables[t] * Embedding::kCategoryOutputs;
    parts.push_back(p.add(op::LookUp{p.add(op::Slice{row, direct + t}), tables.first(size)},
                          Embedding::kCategoryOutputs));
    tables = tables.subspan(size);
  }
  return p.add(op::Scale{p.concatenate(parts), network.block(Role::scale)},
               network.shape.fan_in(0));
}

}  // namespace

Program::Program(const Schema& schema) {
  const CellRules rules(schema.reading);
  for (const std::size_t c : schema.inputs()) {
    const Kind kind = schema.columns[c].kind;
    const auto markers = kind == Kind::number ? rules.missing_numbers() : std::vector<double>();
    cells[c] = kind == Kind::category ? add(op::ReadCode{inputs.size()})
                                      : add(op::ReadNumber{inputs.size(), markers});
    inputs.push_back(&schema.columns[c]);
    codes.push_back(codes_of(schema.columns[c], rules));
  }
}

Value Program::concatenate(const std::vector<Value>& parts) {
  std::size_t width = 0;
  for (const Value part : parts) width += operations[part].width;
  return add(op::Concatenate{parts}, width);
}

Value Program::add_network(const Network& network, Value values) {
  if (network.shape.embedding) values = add_embedding(*this, network, values);
  for (std::size_t l = 0; l < network.shape.layers.size(); ++l) {
    const Layer& layer = network.shape.layers[l];
    values = add(op::Dense{values, network.block(Role::weight, l), network.block(Role::bias, l)},
                 layer.units);
    if (layer.activation == Activation::softmax) {
      values = add(op::Softmax{values}, layer.units);
    } else if (layer.activation != Activation::identity) {
      values = add(op::Activate{values, layer.activation, network.shape.leaky_slope,
                                network.block(Role::blend, l)},
                   layer.units);
    }
  }
  return values;
}

Program lower(const ModelData& model, std::optional<double> level) {
  Program program(model.schema);
  program.row = model.encoder.lower(program);
  for (const Network& network : model.networks)
    program.outputs.push_back(program.add_network(network, program.row));
  const auto exposure = model.schema.exposure();
  model.target.lower(program, program.add(op::Mean{program.outputs}, model.target.outputs()),
                     exposure ? std::optional(program.cells.at(*exposure)) : std::nullopt);
  if (level) lower_intervals(model, *level, program);
  return program;
}

}  // namespace saltus
