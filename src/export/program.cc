#include "export/program.h"

#include <limits>

#include "base/text.h"
#include "table/cells.h"

namespace saltus {
namespace {

using op::Value;

class Lowering {
 public:
  explicit Lowering(const ModelData& model)
      : model_(model), rules_("", {.missing = model.schema.missing}) {
    program_.missing.assign(missing_spellings().begin(), missing_spellings().end());
    append(program_.missing, rules_.missing_texts());
    for (const Feature& feature : model.encoder.features) add_feature(feature);
    direct_.insert(direct_.end(), ranks_.begin(), ranks_.end());
    direct_.insert(direct_.end(), codes_.begin(), codes_.end());
    program_.row = concatenate(direct_);
    for (const Network& network : model.networks) program_.outputs.push_back(add_network(network));
    add(op::Mean{program_.outputs}, model.target.outputs());
  }

  Program program() && { return std::move(program_); }

 private:
  template <class What>
  Value add(What what, std::size_t width = 1) {
    program_.operations.push_back({std::move(what), width});
    return program_.operations.size() - 1;
  }

  Value concatenate(const std::vector<Value>& parts) {
    std::size_t width = 0;
    for (const Value part : parts) width += program_.operations[part].width;
    return add(op::Concatenate{parts}, width);
  }

  void add_feature(const Feature& feature) {
    const SchemaColumn& column = model_.schema.columns[feature.column];
    const std::size_t input = program_.inputs.size();
    program_.inputs.push_back({column.name, column.kind, feature.categories});
    if (feature.is_category()) {
      const Value code = add(op::ReadCode{input});
      if (feature.is_looked_up) return codes_.push_back(code);
      return direct_.push_back(add(op::OneHot{code, feature.shares}, feature.width()));
    }
    const Value cell = add(op::ReadNumber{
        input, column.kind == Kind::number ? rules_.missing_numbers() : std::vector<double>()});
    const Value number = add(op::Fill{cell, feature.fill});
    const Scale scale(feature, model_.encoder.scaling);
    direct_.push_back(
        add(op::Standardise{number, scale.centre, scale.gain, scale.limit, scale.squashes}));
    for (const double period : feature.periods)
      direct_.push_back(add(op::Cycle{number, period}, 2));
    if (feature.flags_missing) direct_.push_back(add(op::FlagMissing{cell}));
    if (!feature.knots.empty())
      ranks_.push_back(add(op::Interpolate{number, feature.knots, feature.ranks}));
  }

  Value add_embedding(const Network& network) {
    const Embedding& embedding = *network.shape.embedding;
    const std::size_t direct = network.shape.inputs - embedding.tables.size();
    std::vector<Value> parts;
    if (direct > 0) parts.push_back(add(op::Slice{program_.row, 0}, direct));
    if (embedding.ranks > 0) {
      const Value ranks = add(op::Slice{program_.row, direct - embedding.ranks}, embedding.ranks);
      parts.push_back(
          add(op::EmbedRanks{ranks, network.block(Role::frequency), network.block(Role::phase),
                             network.block(Role::mix), network.block(Role::steps), embedding.steps},
              Embedding::kRankOutputs * embedding.ranks));
    }
    op::Floats tables = network.block(Role::table);
    for (std::size_t t = 0; t < embedding.tables.size(); ++t) {
      const std::size_t size = embedding.tables[t] * Embedding::kCategoryOutputs;
      parts.push_back(add(op::LookUp{add(op::Slice{program_.row, direct + t}), tables.first(size)},
                          Embedding::kCategoryOutputs));
      tables = tables.subspan(size);
    }
    return add(op::Scale{concatenate(parts), network.block(Role::scale)}, network.shape.fan_in(0));
  }

  Value add_network(const Network& network) {
    Value values = network.shape.embedding ? add_embedding(network) : program_.row;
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

  const ModelData& model_;
  CellRules rules_;
  Program program_;
  std::vector<Value> direct_, ranks_, codes_;
};

}  // namespace

Program lower(const ModelData& model) { return Lowering(model).program(); }

}  // namespace saltus
