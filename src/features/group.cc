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

// One group's sums of each signal, and then its count of rows: in each part of the table, and in
// each inner fold of any rows outside it.
class GroupSums {
 public:
  GroupSums(const CrossFit& cross, std::span<const float> tally) : cross_(cross), tally_(tally) {}

  void reset(double key) {
    std::ranges::fill(parts_, 0.0F);
    const std::size_t size = CrossFit::kInnerFolds * width_;
    if (!tally_.empty()) folds_ = tally_.subspan(static_cast<std::size_t>(key) * size, size);
  }

  void add(std::size_t row) {
    float* own = &parts_[cross_.part(row) * width_];
    std::transform(own, own + width_ - 1, cross_.signals(row), own, std::plus());
    ++own[width_ - 1];
  }

  // The inputs from a subset of the table, and from the rows outside it that are not `left_out`. A
  // group of one row counts as unknown, as the model would otherwise hold that row's target.
  void write(std::size_t subset, std::optional<std::size_t> left_out, float* out) const {
    constexpr float kPriorRows = 3;
    std::fill_n(out, width_, 0.0F);
    const auto add_sums = [&](const float* sums) {
      std::transform(out, out + width_, sums, out, std::plus());
    };
    for (std::size_t part = 0; part < cross_.parts(); ++part) {
      if (cross_.has(subset, part)) add_sums(&parts_[part * width_]);
    }
    for (std::size_t fold = 0; fold * width_ < folds_.size(); ++fold) {
      if (fold != left_out) add_sums(&folds_[fold * width_]);
    }
    const float share = tally_.empty() ? cross_.share(subset)
                        : left_out     ? 1 - 1.0F / CrossFit::kInnerFolds
                                       : 1;
    const float count = out[width_ - 1];
    for (std::size_t s = 0; s + 1 < width_; ++s) out[s] *= count < 2 ? 0 : 2 / (count + kPriorRows);
    out[width_ - 1] = count < 2 ? 0 : std::log(1 + count / share) / 4;
  }

 private:
  const CrossFit& cross_;
  std::span<const float> tally_, folds_;
  std::size_t width_ = cross_.width() + 1;
  std::vector<float> parts_ = std::vector<float>(cross_.parts() * width_);
};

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

Derived fit_group(const RowBlock& table, const ColumnList& columns, const CrossFit& cross,
                  std::span<const float> tally) {
  constexpr std::size_t kFolds = CrossFit::kInnerFolds;
  constexpr std::uint32_t kNoRow = UINT32_MAX;  // stands for a code's rows outside the table
  const std::size_t width = cross.width() + 1;
  std::vector<std::pair<double, std::uint32_t>> sorted;
  for (std::uint32_t row = 0; row < cross.rows(); ++row)
    sorted.emplace_back(group_key(table, columns, row), row);
  for (std::size_t code = 0; code < tally.size() / (kFolds * width); ++code)
    sorted.emplace_back(code, kNoRow);
  std::ranges::sort(sorted);

  std::vector<double> keys;
  std::vector<float> means;
  std::vector<float> inputs(cross.views() * cross.rows() * width);
  std::vector<float> other_inputs(tally.size());
  GroupSums sums(cross, tally);
  std::vector<float> fits(cross.subsets() * width);
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    const double key = sorted[first].first;
    while (end < sorted.size() && sorted[end].first == key) ++end;
    if (end - first < 2 && tally.empty()) continue;
    const auto group = std::span(sorted).subspan(first, end - first - (tally.empty() ? 0 : 1));
    sums.reset(key);
    for (const auto& entry : group) sums.add(entry.second);
    for (std::size_t s = 0; s < cross.subsets(); ++s) sums.write(s, std::nullopt, &fits[s * width]);
    for (std::size_t f = 0; f < kFolds && !tally.empty(); ++f)
      sums.write(0, f, &other_inputs[(static_cast<std::size_t>(key) * kFolds + f) * width]);
    for (const auto& entry : group) {
      for (std::size_t v = 0, row = entry.second; v < cross.views(); ++v)
        std::copy_n(&fits[cross.subset(v, row) * width], width,
                    &inputs[(v * cross.rows() + row) * width]);
    }
    if (fits[width - 1] == 0) continue;
    keys.push_back(key);
    append(means, std::span(fits).first(width));
  }
  if (keys.empty()) return {};
  means.resize(means.size() + width);
  const auto feature = std::make_shared<GroupFeature>(std::move(keys), std::move(means));
  feature->columns = columns;
  return {feature, std::move(inputs), std::move(other_inputs)};
}

}  // namespace saltus
