#include "plans/tally.h"

#include <algorithm>

#include "plans/memory.h"
#include "table/lookup.h"

namespace saltus {

void Tally::add(const Column& chunk, RowSpan rows, std::size_t first,
                std::span<const float> signals) {
  std::vector<std::int64_t> places(chunk.categories.size(), -1);  // in entries_
  for (const std::uint32_t row : rows) {
    const std::int32_t code = chunk.codes[row];
    if (code < 0) continue;
    if (places[code] < 0) {
      const std::string& name = chunk.categories[code];
      if (entries_.size() >= most_ && !entries_.contains(name)) continue;
      places[code] = entries_.try_emplace(name, entries_.size()).first->second;
      sums_.resize(entries_.size() * entry_size());
    }
    float* sums = &sums_[places[code] * entry_size() + inner_fold_of(first + row) * width_];
    std::transform(sums, sums + width_ - 1, &signals[row * (width_ - 1)], sums, std::plus());
    ++sums[width_ - 1];
  }
}

std::vector<std::string> Tally::repeated() const {
  std::vector<std::string> names;
  for (const auto& [name, entry] : entries_) {
    float count = 0;
    for (std::size_t f = 1; f <= CrossFit::kInnerFolds; ++f)
      count += sums_[entry * entry_size() + f * width_ - 1];
    if (count >= 2) names.push_back(name);
  }
  return names;
}

std::vector<float> Tally::by_code(const std::vector<std::string>& categories) const {
  std::vector<std::string> names(entries_.size());
  for (const auto& [name, entry] : entries_) names[entry] = name;
  std::vector<float> sums((categories.size() + 2) * entry_size());
  for (std::size_t entry = 0; const std::int32_t code : match_categories(names, categories)) {
    const float* own = &sums_[entry++ * entry_size()];
    if (code < 0) continue;
    std::transform(own, own + entry_size(), &sums[code * entry_size()], &sums[code * entry_size()],
                   std::plus());
  }
  return sums;
}

std::map<std::size_t, Tally> tally_others(const Problem& problem, const Table& sample,
                                          const ColumnList& columns,
                                          std::span<const Signal> signals,
                                          std::span<const float> centres,
                                          const TrainOptions& given) {
  constexpr std::size_t kRowsOfACommonCategory = 300;  // of a category, in the sample
  const ModelData& model = problem.model;
  ColumnList sparse;
  std::ranges::copy_if(columns, std::back_inserter(sparse), [&](std::size_t c) {
    return problem.others != nullptr &&
           sample.columns[c].categories.size() >
               std::max<std::size_t>(sample.rows / kRowsOfACommonCategory, 8);
  });
  std::map<std::size_t, Tally> tallies;
  if (sparse.empty()) return tallies;
  const std::size_t entry_bytes = 200 + 60 * (signals.size() + 1);
  for (const std::size_t c : sparse)
    tallies.try_emplace(c, signals.size(),
                        MemoryShares(given).tallies / sparse.size() / entry_bytes);
  Weighting weighting = model.weighting;
  problem.others->read(only_targets_and(sparse, model.schema), [&](Binding& chunk, RowSpan others,
                                                                   std::size_t first) {
    const Labels labels = read_labels(model.target, chunk);
    RowList rows;
    std::ranges::set_intersection(others, known_rows(model, labels), std::back_inserter(rows));
    const Dataset known = targets_in(model, chunk, labels, rows, weighting);
    std::erase_if(
        rows, [&](std::size_t row) { return !known.weights.empty() && known.weights[row] == 0; });
    std::vector<float> values(chunk.table().rows * signals.size());
    for (const std::uint32_t row : rows) {
      for (std::size_t s = 0; s < signals.size(); ++s)
        values[row * signals.size() + s] =
            signals[s].scaled(signals[s].target(model.target, known.targets, row) -
                              signals[s].moments.mean) -
            centres[s];
    }
    for (auto& [c, tally] : tallies) tally.add(chunk.column(c), rows, first, values);
  });
  return tallies;
}

}  // namespace saltus
