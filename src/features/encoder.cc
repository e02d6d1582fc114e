#include "features/encoder.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "features/kinds.h"
#include "table/dates.h"
#include "table/lookup.h"

namespace saltus {
namespace {

template <class Items>
void append_sections(Sections<Items>& all, const Sections<Items>& more) {
  append(all.direct, more.direct);
  append(all.ranks, more.ranks);
  append(all.codes, more.codes);
}

template <class Items>
Items joined(Sections<Items> sections) {
  append(sections.direct, sections.ranks);
  append(sections.direct, sections.codes);
  return std::move(sections.direct);
}

}  // namespace

Encoder::Encoder(Features all, Scaling kind, const Schema& schema)
    : features(std::move(all)), scaling(kind) {
  Sections<Names> names;
  for (const auto& feature : features) {
    starts.push_back({names.direct.size(), names.ranks.size(), names.codes.size()});
    append_sections(names, feature->input_names(schema));
    append(embedding.tables, feature->code_counts());
  }
  embedding.ranks = names.ranks.size();
  for (Sections<std::size_t>& start : starts) {
    start.ranks += names.direct.size();
    start.codes += names.direct.size() + names.ranks.size();
  }
  input_names = joined(std::move(names));
  for (std::size_t f = 0; f < features.size(); ++f) {
    const int direction = schema.columns[features[f]->columns[0]].direction;
    if (direction == 0) continue;
    directions.resize(width());
    // The value and the rank follow the number, but a flag for missing does not.
    for (const std::size_t input : inputs_of(f)) {
      if (input == starts[f].direct || input >= starts[0].ranks) directions[input] = direction;
    }
  }
}

RowList Encoder::inputs_of(std::size_t feature) const {
  const Sections<std::size_t> last{starts[0].ranks, starts[0].codes, width()};
  const Sections<std::size_t>& end = feature + 1 < starts.size() ? starts[feature + 1] : last;
  RowList inputs;
  for (const auto section : {&Sections<std::size_t>::direct, &Sections<std::size_t>::ranks,
                             &Sections<std::size_t>::codes}) {
    for (std::size_t i = starts[feature].*section; i < end.*section; ++i) inputs.push_back(i);
  }
  return inputs;
}

op::Value Encoder::lower(Program& program) const {
  Sections<std::vector<op::Value>> inputs;
  for (const auto& feature : features) append_sections(inputs, feature->lower(program));
  return program.concatenate(joined(std::move(inputs)));
}

RowList Encoder::derived_inputs(const Schema& schema) const {
  RowList inputs;
  for (std::size_t f = 0; f < features.size(); ++f) {
    if (!features[f]->derivation(schema).empty() && features[f]->kind() != kTextKind.name)
      append(inputs, inputs_of(f));
  }
  return inputs;
}

std::shared_ptr<const Feature> load_feature(const Json& fields, const Container* file,
                                            std::size_t index, const Schema& schema,
                                            Scaling scaling) {
  const std::vector<std::size_t> columns = fields.at("columns");
  const auto is_input = [&](std::size_t c) {
    return c < schema.columns.size() && schema.columns[c].is_input();
  };
  for (const FeatureKind* kind : kFeatureKinds) {
    if (fields.at("kind") != kind->name || columns.empty() ||
        !std::ranges::all_of(columns, is_input))
      continue;
    const auto feature =
        kind->load({fields, file, fmt::format("feature{}.", index), schema.columns[columns[0]],
                    schema.columns[columns.back()], scaling});
    if (feature == nullptr) break;
    feature->columns = columns;
    return feature;
  }
  misuse("feature {} does not fit its columns.", index);
}

std::vector<BoundColumn> bind_columns(Binding& binding) {
  const Schema& schema = binding.schema();
  std::vector<BoundColumn> columns(schema.columns.size());
  for (const std::size_t c : schema.inputs()) {
    auto& [column, codes] = columns[c] = {&binding.column(c)};
    if (column->kind != Kind::category) continue;
    const std::vector<std::string>& known = schema.columns[c].categories;
    const auto missing = static_cast<std::int32_t>(known.size());
    codes = {missing};
    for (const std::int32_t code : binding.match(*column, known))
      codes.push_back(code == kMissingCode ? missing : code < 0 ? missing + 1 : code);
  }
  return columns;
}

BoundEncoder::BoundEncoder(const Encoder& encoder, Binding& binding)
    : encoder_(encoder),
      schema_(binding.schema()),
      table_(binding.table()),
      columns_(bind_columns(binding)) {
  const Features& features = encoder.features;
  std::vector<bool> is_read(columns_.size());
  for (const auto& feature : features) {
    checks_.push_back(!is_read[feature->columns[0]] &&
                      !schema_.columns[feature->columns[0]].is_text);
    is_read[feature->columns[0]] = true;
  }
  for (std::size_t f = 0; f < features.size();) {
    NumberRun run;
    for (std::size_t next = f; next < features.size() && features[next]->only_scale() != nullptr;
         ++next) {
      const std::size_t c = features[next]->columns[0];
      if (!run.extend(columns_[c].column->numbers, *features[next]->only_scale(),
                      UsualRange(schema_.columns[c])))
        break;
    }
    const std::size_t first = std::exchange(f, f + std::max<std::size_t>(run.size(), 1));
    if (run.size() >= kLeastCellColumns) runs_.emplace_back(first, std::move(run));
  }
}

std::size_t BoundEncoder::count_unusual(std::size_t column, const RowBlock& rows) const {
  const BoundColumn& cells = columns_[column];
  const SchemaColumn& seen = schema_.columns[column];
  const UsualRange usual(seen);
  std::size_t count = 0;
  for (std::size_t row = rows.first; row < rows.first + rows.count; ++row) {
    if (seen.kind == Kind::category) {
      count += cells.code(row) > std::ssize(seen.categories) ? 1 : 0;
    } else if (const double cell = cells.column->numbers[row];
               cell < usual.low || cell > usual.high) {
      if (std::isinf(cell)) fail_on_infinity(table_, *cells.column, row);
      ++count;
    }
  }
  return count;
}

void BoundEncoder::encode(std::size_t first, std::size_t count, float* out,
                          InputWarnings* warnings) const {
  const RowBlock rows{columns_, first, count, encoder_.width()};
  const bool has_ranks = encoder_.embedding.ranks > 0;
  auto run = runs_.begin();
  for (std::size_t f = 0, scaled = 0; f < encoder_.features.size(); ++f) {
    const auto [direct, ranks, codes] = encoder_.starts[f];
    if (run != runs_.end() && run->first == f) {
      if (run->second.encode(first, count, out + direct, rows.stride))
        scaled = f + run->second.size();
      ++run;
    }
    if (f < scaled && !has_ranks) continue;
    const Feature& feature = *encoder_.features[f];
    const std::size_t unusual =
        f >= scaled && checks_[f] ? count_unusual(feature.columns[0], rows) : 0;
    if (unusual > 0 && warnings != nullptr) warnings->counts[feature.columns[0]] += unusual;
    feature.encode(rows, {f < scaled ? nullptr : out + direct, out + ranks, out + codes});
  }
}

void BoundEncoder::encode_rows(std::size_t first, std::size_t count, float* out,
                               Workers& workers) const {
  constexpr std::size_t kRows = 128;  // few enough to stay in cache from column to column
  workers.for_each((count + kRows - 1) / kRows, [&](std::size_t block, std::size_t /*part*/) {
    const std::size_t done = block * kRows;
    encode(first + done, std::min(kRows, count - done), out + done * encoder_.width());
  });
}

void InputWarnings::add(const InputWarnings& other) {
  std::ranges::transform(counts, other.counts, counts.begin(), std::plus());
}

std::vector<std::string> InputWarnings::texts(const Schema& schema) const {
  std::vector<std::string> result;
  for (std::size_t c = 0; c < counts.size(); ++c) {
    if (counts[c] == 0) continue;
    const SchemaColumn& column = schema.columns[c];
    const auto show = [&](double x) {
      return column.kind == Kind::date ? date_text(x) : fmt::format("{:.6g}", x);
    };
    result.push_back(
        fmt::format("column {} has {} ", quote(column.name), counted(counts[c], "cell")) +
        (column.kind == Kind::category
             ? "with a category unseen or rare in training, which all get one neutral value."
             : fmt::format("far outside the training range, {} to {}.", show(column.low),
                           show(column.high))));
  }
  return result;
}

}  // namespace saltus
