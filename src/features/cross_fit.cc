#include "features/cross_fit.h"

#include <algorithm>

namespace saltus {

CrossFit::CrossFit(const std::vector<int>& inner, std::span<const RowList> views,
                   std::vector<float> signals)
    : signals_(std::move(signals)), subset_of_(views.size()) {
  std::vector<std::size_t> holders(inner.size(), views.size());
  for (std::size_t v = 0; v < views.size(); ++v) {
    for (const std::uint32_t row : views[v]) holders[row] = v;
  }
  using Part = std::pair<std::size_t, int>;  // the view that holds it out, and its inner fold
  std::map<Part, std::uint32_t> parts;
  std::vector<float> sizes;
  for (std::size_t row = 0; row < inner.size(); ++row) {
    parts_.push_back(parts.try_emplace({holders[row], inner[row]}, parts.size()).first->second);
    sizes.resize(parts.size());
    ++sizes[parts_.back()];
  }

  const auto subset_without = [&](std::size_t view, int fold) {
    std::vector<bool> subset(parts.size());
    float size = 0;
    for (const auto& [part, index] : parts) {
      subset[index] = part.second != kUnused && part.first != view && part.second != fold;
      size += subset[index] ? sizes[index] : 0;
    }
    const std::size_t known = std::ranges::find(subsets_, subset) - subsets_.begin();
    if (known == subsets_.size()) {
      subsets_.push_back(subset);
      shares_.push_back(std::max(size, 1.0F));
    }
    return known;
  };
  subset_without(SIZE_MAX, kUnused);
  for (std::size_t v = 0; v < views.size(); ++v) {
    subset_of_[v].resize(parts.size());
    for (const auto& [part, index] : parts)
      subset_of_[v][index] = subset_without(v, part.first == v ? kUnused : part.second);
  }
  for (const float all = shares_[0]; float& share : shares_) share /= all;
}

}  // namespace saltus
