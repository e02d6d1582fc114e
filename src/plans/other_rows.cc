#include "plans/other_rows.h"

#include <algorithm>

#include "base/fail.h"
#include "plans/memory.h"

namespace saltus {
namespace {

[[noreturn]] void fail_on_change() {
  fail("the table changed while it was read. Train on a copy that nothing is writing to.");
}

// Adds a chunk's rows to the store, and returns how many there were.
std::size_t store_chunk(RowStore& store, std::size_t room, ModelData& model,
                        std::span<const OtherInputs> groups, Binding& chunk, RowSpan others,
                        std::size_t first, Workers& workers) {
  const Labels labels = read_labels(model.target, chunk);
  check_labels(model.target, labels, chunk, model.settings.loss);
  RowList rows;
  std::ranges::set_intersection(others, labelled_rows(model.target, labels),
                                std::back_inserter(rows));
  if (rows.size() > room) fail_on_change();
  const Dataset known = targets_in(model, chunk, labels, rows, model.weighting);
  const BoundEncoder encoder(model.encoder, chunk);
  const std::size_t width = model.encoder.width();
  const std::size_t block = (1 << 19) / width + 1;
  std::vector<float> inputs(block * width);
  for (auto row = rows.begin(); row != rows.end();) {
    const std::size_t start = *row;
    encoder.encode_rows(start, std::min(block, chunk.table().rows - start), inputs.data(), workers);
    for (; row != rows.end() && *row < start + block; ++row) {
      float* own = &inputs[(*row - start) * width];
      for (const OtherInputs& group : groups) {
        const std::size_t entry =
            encoder.code(group.column, *row) * CrossFit::kInnerFolds + inner_fold_of(first + *row);
        std::copy_n(&group.values[entry * group.width], group.width, own + group.first);
      }
      store.add(own, &known.targets[*row * model.target.columns.size()],
                known.weights.empty() ? 1 : known.weights[*row]);
    }
  }
  return rows.size();
}

}  // namespace

void OtherRows::read(const Schema& schema,
                     const std::function<void(Binding&, RowSpan, std::size_t)>& use) const {
  std::size_t first = 0;
  auto next_sampled = sampled.begin();
  whole.read(schema, [&](const Table& chunk) {
    RowList rows;
    for (std::uint32_t row = 0; row < chunk.rows; ++row) {
      if (next_sampled != sampled.end() && *next_sampled == first + row) {
        ++next_sampled;
      } else {
        rows.push_back(row);
      }
    }
    Binding binding(schema, chunk);
    use(binding, rows, std::exchange(first, first + chunk.rows));
  });
  if (first != whole.extent.rows) fail_on_change();
}

Schema only_targets_and(const ColumnList& columns, Schema schema) {
  for (std::size_t c = 0; c < schema.columns.size(); ++c) {
    SchemaColumn& column = schema.columns[c];
    if (!column.is_target && !column.is_exposure && std::ranges::count(columns, c) == 0)
      column.kind = Kind::ignored;
  }
  return schema;
}

std::shared_ptr<const RowStore> store_rows(const OtherRows& rows, ModelData& model,
                                           std::span<const OtherInputs> groups,
                                           const TrainOptions& given, Runner& runner) {
  const bool has_weights = !model.settings.sample_weight.empty() ||
                           !model.weighting.classes.empty() || model.schema.exposure();
  const auto store =
      std::make_shared<RowStore>(model, has_weights, rows.with_target, MemoryShares(given).store);
  std::size_t room = rows.with_target;
  rows.read(model.schema, [&](Binding& chunk, RowSpan others, std::size_t first) {
    room -= store_chunk(*store, room, model, groups, chunk, others, first, runner.workers());
    runner.throw_if_interrupted();
  });
  if (room > 0) fail_on_change();
  return store;
}

}  // namespace saltus
