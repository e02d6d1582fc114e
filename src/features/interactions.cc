// Each candidate puts the rows in bins, and is scored by how far the residuals in a bin agree.
#include "features/interactions.h"

#include <algorithm>
#include <bit>
#include <unordered_set>

namespace saltus {
namespace {

constexpr std::size_t kMostCodes = 24;    // columns that are tried in groups
constexpr std::size_t kMostNumbers = 64;  // and in arithmetic
struct Effort {
  double least_score;
  std::size_t picks, finalists;
};
constexpr Effort kPairs{5, 12, 40};
constexpr Effort kGroups{4, 24, 100};
constexpr std::size_t kScreeningCells = 30'000'000;  // candidates × rows
constexpr double kPriorRows = 4;

struct Bins {
  std::vector<std::uint32_t> of_row;
  std::size_t count = 0;
};

struct Candidate : Interaction {
  double score = 0;
};

// The columns' cells on the residuals' rows: a number, or a category's code.
using Cells = std::map<std::size_t, std::vector<double>>;

Bins group_bins(const Cells& cells, const ColumnList& columns, std::size_t rows) {
  std::vector<std::uint64_t> keys(rows);
  for (const std::size_t c : columns) {
    const std::vector<double>& own = cells.at(c);
    for (std::size_t r = 0; r < rows; ++r) {
      const std::uint64_t key = keys[r] ^ std::bit_cast<std::uint64_t>(own[r]);
      keys[r] = (key ^ key >> 32) * 0x9e37'79b9'7f4a'7c15 + 1;
    }
  }
  RowList slots(std::bit_ceil(2 * rows));  // a row with each key, plus one
  Bins bins{RowList(rows)};
  for (std::uint32_t r = 0; r < rows; ++r) {
    std::size_t at = keys[r] >> 32 & (slots.size() - 1);
    while (slots[at] != 0 && keys[slots[at] - 1] != keys[r]) at = (at + 1) & (slots.size() - 1);
    bins.of_row[r] = slots[at] != 0 ? bins.of_row[slots[at] - 1] : bins.count++;
    if (slots[at] == 0) slots[at] = r + 1;
  }
  return bins;
}

// Quantiles, with a bin of their own for zero and for missing.
Bins number_bins(const Cells& cells, const Interaction& pair, std::size_t rows) {
  constexpr std::size_t kBins = 24;
  const double* left = cells.at(pair.columns[0]).data();
  const double* right = cells.at(pair.columns[1]).data();
  std::vector<float> values(rows);
  for (std::size_t r = 0; r < rows; ++r)
    values[r] =
        static_cast<float>(std::clamp(calculate(left[r], pair.sign, right[r]), -1e38, 1e38));
  std::vector<float> sample(values.data(), values.data() + std::min(rows, 8 * kBins));
  std::erase_if(sample, [](float value) { return std::isnan(value); });
  std::ranges::sort(sample);
  std::array<float, kBins> edges{};
  for (std::size_t e = 1; e < kBins && !sample.empty(); ++e)
    edges[e] = sample[e * sample.size() / kBins];
  Bins bins{RowList(rows), kBins + 3};
  for (const float edge : edges) {
    for (std::size_t r = 0; r < rows; ++r) bins.of_row[r] += values[r] > edge ? 1 : 0;
  }
  for (std::size_t r = 0; r < rows; ++r)
    bins.of_row[r] = std::isnan(values[r]) ? kBins + 1
                     : values[r] == 0      ? kBins + 2
                                           : bins.of_row[r];
  return bins;
}

class Finder {
 public:
  Finder(const RowBlock& table, const ColumnList& inputs, Residuals residuals, Workers& workers)
      : table_(table), inputs_(inputs), residuals_(std::move(residuals)), workers_(workers) {}

  std::vector<Interaction> run() {
    std::vector<Candidate> pairs;
    const ColumnList numbers =
        load([](const Column& c) { return c.kind != Kind::category; }, kMostNumbers);
    for (std::size_t a = 0; a < numbers.size(); ++a) {
      for (std::size_t b = a + 1; b < numbers.size(); ++b) {
        const Kind kind = table_.columns[numbers[a]].column->kind;
        if (kind != table_.columns[numbers[b]].column->kind) continue;
        for (const char sign : std::string_view(kind == Kind::date ? "-" : "-/*"))
          pairs.push_back({{{numbers[a], numbers[b]}, sign}});
      }
    }
    pick(pairs, kPairs, {});

    const ColumnList codes = load([&](const Column& c) { return is_code(c); }, kMostCodes);
    std::vector<Candidate> groups;
    if (codes.size() > 2) groups.push_back({{codes}});
    for (std::size_t a = 0; a < codes.size(); ++a) {
      groups.push_back({{{codes[a]}}});
      for (std::size_t b = a + 1; b < codes.size(); ++b) groups.push_back({{{codes[a], codes[b]}}});
    }
    pick(groups, kGroups, codes);
    return found_;
  }

 private:
  bool is_code(const Column& column) const {
    const auto has_fraction = [&](std::size_t row) {
      return column.numbers[row] > std::floor(column.numbers[row]);
    };
    return column.kind == Kind::category ||
           (column.kind == Kind::number && std::ranges::none_of(residuals_.rows, has_fraction));
  }

  // Copies the cells of the columns that suit; of too many, those most related to the residuals'
  // size.
  template <class Suits>
  ColumnList load(const Suits& suits, std::size_t most) {
    std::vector<std::pair<double, std::size_t>> ranked;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (suits(*table_.columns[inputs_[i]].column)) ranked.emplace_back(-relevance(inputs_[i]), i);
    }
    std::ranges::sort(ranked);
    ranked.resize(std::min(ranked.size(), most));
    ColumnList chosen;
    for (const auto& [rank, i] : ranked)
      cells_[chosen.emplace_back(inputs_[i])] = cells_of(inputs_[i], rows());
    return chosen;
  }

  std::vector<double> cells_of(std::size_t c, std::size_t count) const {
    const BoundColumn& column = table_.columns[c];
    std::vector<double> cells;
    for (const std::uint32_t row : RowSpan(residuals_.rows).first(count))
      cells.push_back(column.column->kind == Kind::category ? column.code(row)
                                                            : column.column->numbers[row]);
    return cells;
  }

  double relevance(std::size_t c) const {
    const std::size_t count = std::min<std::size_t>(rows(), 2000);
    const Cells own{{0, cells_of(c, count)}, {1, std::vector<double>(count)}};
    Residuals sizes{RowList(count), std::vector<float>(count)};
    for (std::size_t r = 0; r < count; ++r)
      sizes.values[r] = std::abs(residuals_.values[r * residuals_.width()]);
    const float mean =
        std::reduce(sizes.values.begin(), sizes.values.end()) / static_cast<float>(count);
    for (float& size : sizes.values) size -= mean;
    return score(table_.columns[c].column->kind == Kind::category
                     ? group_bins(own, {0}, count)
                     : number_bins(own, {{0, 1}, '-'}, count),
                 sizes);
  }

  std::size_t rows() const { return residuals_.rows.size(); }
  Bins bins_of(const Interaction& one, std::size_t count) const {
    return one.sign != 0 ? number_bins(cells_, one, count) : group_bins(cells_, one.columns, count);
  }

  // The sum of the products of residuals that share a bin, in its standard deviations under chance.
  static double score(const Bins& bins, const Residuals& residuals) {
    struct Sums {
      float count, first, second, fourth;
    };
    double total = 0;
    double variance = 1e-12;
    const std::size_t width = residuals.width();
    for (std::size_t s = 0; s < width; ++s) {
      std::vector<Sums> sums(bins.count);
      for (std::size_t r = 0; r < bins.of_row.size(); ++r) {
        const float e = residuals.values[r * width + s];
        Sums& own = sums[bins.of_row[r]];
        own = {own.count + 1, own.first + e, own.second + e * e, own.fourth + e * e * (e * e)};
      }
      for (const auto& [count, first, second, fourth] : sums) {
        if (count < 2) continue;
        const double weight = 1 / (count + kPriorRows);
        total += weight * (first * first - second);
        variance += 2 * weight * weight * std::max(second * second - fourth, 0.0F);
      }
    }
    return total / std::sqrt(variance);
  }

  // Leaves the best few, best first.
  void rank(std::vector<Candidate>& candidates, std::size_t finalists) {
    const std::size_t count = std::min(rows(), kScreeningCells / (candidates.size() + 1));
    workers_.for_each(candidates.size(), [&](std::size_t i, std::size_t /*part*/) {
      candidates[i].score = score(bins_of(candidates[i], count), residuals_);
    });
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::score);
    candidates.resize(std::min(candidates.size(), finalists));
  }

  // One by one, each on what the earlier ones leave unexplained. A chosen group may gain one of
  // the `codes`.
  void pick(std::vector<Candidate> candidates, const Effort& effort, const ColumnList& codes) {
    const auto position = [&](std::size_t c) { return std::ranges::find(codes, c); };
    const auto is_found = [&](const Candidate& one) {
      return std::ranges::any_of(found_, [&](const Interaction& f) {
        return f.columns == one.columns && f.sign == one.sign;
      });
    };
    for (std::size_t picks = 0; picks < effort.picks; ++picks) {
      rank(candidates, effort.finalists);
      std::erase_if(candidates, [&](const Candidate& one) {
        return !(one.score >= effort.least_score) || is_found(one);
      });
      if (candidates.empty()) return;
      const Interaction best = found_.emplace_back(candidates[0]);
      candidates.erase(candidates.begin());
      // Groups overlap, and taking all of one's effect would hide what its neighbours add.
      remove_effect(bins_of(best, rows()), best.sign == 0 ? 0.25F : 1);
      for (const std::size_t c : codes) {
        if (std::ranges::count(best.columns, c) > 0) continue;
        candidates.push_back({best});
        ColumnList& own = candidates.back().columns;
        own.insert(std::ranges::find_if(
                       own, [&](std::size_t other) { return position(other) > position(c); }),
                   c);
      }
    }
  }

  void remove_effect(const Bins& bins, float share) {
    const std::size_t width = residuals_.width();
    for (std::size_t s = 0; s < width; ++s) {
      std::vector<std::pair<float, float>> sums(bins.count);
      for (std::size_t r = 0; r < rows(); ++r) {
        sums[bins.of_row[r]].first += residuals_.values[r * width + s];
        ++sums[bins.of_row[r]].second;
      }
      for (std::size_t r = 0; r < rows(); ++r) {
        float& own = residuals_.values[r * width + s];
        const auto [sum, count] = sums[bins.of_row[r]];
        own -= share * (sum - own) / (count + 2 * static_cast<float>(kPriorRows));
      }
    }
  }

  const RowBlock& table_;
  const ColumnList& inputs_;
  Residuals residuals_;
  Workers& workers_;
  Cells cells_;
  std::vector<Interaction> found_;
};

}  // namespace

std::vector<Interaction> find_interactions(const RowBlock& table, const ColumnList& inputs,
                                           Residuals residuals, Workers& workers) {
  return Finder(table, inputs, std::move(residuals), workers).run();
}

}  // namespace saltus
