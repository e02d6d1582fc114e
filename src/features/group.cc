// The rows that agree in some codes or whole numbers are a group. Its inputs are the smoothed mean
// of each signal in the row's group, and the logarithm of the group's size.
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "features/derived.h"
#include "features/kinds.h"

namespace saltus {
namespace {

constexpr double kMissingNumber = -999'999'937;

class GroupFeature final : public Feature {
 public:
  static constexpr std::string_view kName = "group";

  GroupFeature(std::vector<double> keys, std::vector<float> table)
      : keys_(std::move(keys)), table_(std::move(table)) {}

  static std::shared_ptr<Feature> load(const StoredFeature& stored) {
    if (stored.file == nullptr) return nullptr;
    auto keys = stored.file->read<double>(stored.prefix + "keys");
    auto table = stored.file->read(stored.prefix + "table");
    if (keys.empty() || table.empty() || table.size() % (keys.size() + 1) != 0) return nullptr;
    return std::make_shared<GroupFeature>(std::move(keys), std::move(table));
  }

  std::string_view kind() const override { return kName; }

  std::string derivation(const Schema& schema) const override {
    Names names;
    for (const std::size_t c : columns) names.push_back(schema.columns[c].name);
    return fmt::format("mean by {}", fmt::join(names, " and "));
  }

  Sections<Names> input_names(const Schema& schema) const override {
    Names names = std::vector(width() - 1, derivation(schema));
    names.push_back(derivation(schema) + " (rows)");
    return {names};
  }

  void encode(const RowBlock& rows, Sections<float*> out) const override {
    for (std::size_t r = 0; r < rows.count; ++r) {
      const double key = group_key(rows, columns, rows.first + r);
      const auto found = std::ranges::lower_bound(keys_, key);
      const std::size_t group =
          found != keys_.end() && *found == key ? found - keys_.begin() : keys_.size();
      std::copy_n(&table_[group * width()], width(), out.direct + r * rows.stride);
    }
  }

  Sections<std::vector<op::Value>> lower(Program& program) const override {
    std::vector<op::Value> parts;
    for (const std::size_t c : columns) {
      const op::Value cell = program.cells.at(c);
      parts.push_back(program.is_code(cell) ? cell : program.add(op::Fill{cell, kMissingNumber}));
    }
    return {{program.add(op::LookUp{program.add(op::FindGroup{parts, keys_}), table_}, width())}};
  }

  Json save(std::vector<Tensor>& tensors) const override {
    tensors.push_back({"keys", {keys_.size()}, keys_});
    tensors.push_back({"table", {keys_.size() + 1, width()}, table_});
    return Json::object();
  }

 private:
  std::size_t width() const { return table_.size() / (keys_.size() + 1); }

  std::vector<double> keys_;
  std::vector<float> table_;  // [keys + 1, width]; the last row, of zeros, is for any other key
};

// `sums` is [parts, signals + 1], and ends in each part's count. A group of one row counts as
// unknown, as the model would otherwise hold that row's target.
void write_means(const float* sums, const CrossFit& cross, std::size_t subset, float* out) {
  constexpr float kPriorRows = 3;
  const std::size_t signals = cross.width();
  std::fill_n(out, signals + 1, 0.0F);
  for (std::size_t part = 0; part < cross.parts(); ++part, sums += signals + 1) {
    for (std::size_t s = 0; s <= signals && cross.has(subset, part); ++s) out[s] += sums[s];
  }
  const float count = out[signals];
  for (std::size_t s = 0; s < signals; ++s) out[s] *= count < 2 ? 0 : 2 / (count + kPriorRows);
  out[signals] = count < 2 ? 0 : std::log(1 + count / cross.share(subset)) / 4;
}

}  // namespace

const FeatureKind kGroupKind{GroupFeature::kName, nullptr, GroupFeature::load};

double group_key(const RowBlock& table, const ColumnList& columns, std::size_t row) {
  using Rule = op::FindGroup;
  std::int64_t key = 0;
  for (const std::size_t c : columns) {
    const BoundColumn& cells = table.columns[c];
    const double cell =
        cells.column->kind == Kind::category ? cells.code(row) : cells.column->numbers[row];
    const double part =
        std::isnan(cell) ? kMissingNumber : std::clamp(cell, -Rule::kLimit, Rule::kLimit);
    key = (key * static_cast<std::int64_t>(Rule::kFactor) +
           static_cast<std::int64_t>(std::floor(part))) %
          static_cast<std::int64_t>(Rule::kModulus);
  }
  return static_cast<double>(key);
}

Derived fit_group(const RowBlock& table, const ColumnList& columns, const CrossFit& cross) {
  std::vector<std::pair<double, std::uint32_t>> sorted(cross.rows());
  for (std::uint32_t row = 0; row < sorted.size(); ++row)
    sorted[row] = {group_key(table, columns, row), row};
  std::ranges::sort(sorted);

  const std::size_t width = cross.width() + 1;
  std::vector<double> keys;
  std::vector<float> means;
  std::vector<float> inputs(cross.views() * cross.rows() * width);
  std::vector<float> sums(cross.parts() * width);
  std::vector<float> fits(cross.subsets() * width);
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    while (end < sorted.size() && sorted[end].first == sorted[first].first) ++end;
    if (end - first < 2) continue;
    const auto group = std::span(sorted).subspan(first, end - first);
    std::ranges::fill(sums, 0.0F);
    for (const auto& [key, row] : group) {
      float* own = &sums[cross.part(row) * width];
      std::transform(own, own + width - 1, cross.signals(row), own, std::plus());
      ++own[width - 1];
    }
    for (std::size_t s = 0; s < cross.subsets(); ++s)
      write_means(sums.data(), cross, s, &fits[s * width]);
    for (const auto& [key, row] : group) {
      for (std::size_t v = 0; v < cross.views(); ++v)
        std::copy_n(&fits[cross.subset(v, row) * width], width,
                    &inputs[(v * cross.rows() + row) * width]);
    }
    if (fits[width - 1] == 0) continue;
    keys.push_back(sorted[first].first);
    append(means, std::span(fits).first(width));
  }
  if (keys.empty()) return {};
  means.resize(means.size() + width);
  const auto feature = std::make_shared<GroupFeature>(std::move(keys), std::move(means));
  feature->columns = columns;
  return {feature, std::move(inputs)};
}

}  // namespace saltus
