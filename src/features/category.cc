// A category as inputs: one-hot, with a flag for missing if training had blanks; or, if it has many
// values and there are embeddings, its code.
#include <algorithm>

#include "base/fail.h"
#include "features/kinds.h"
#include "table/cells.h"
#include "table/lookup.h"

namespace saltus {
namespace {

// A category that only one row has is never kept, as the model would then hold that row's text. Of
// many categories, the commonest of those seen three times are kept.
std::vector<std::size_t> kept_categories(const Column& column, const ColumnSample& sample,
                                         std::size_t most) {
  const std::size_t least = sample.distinct_categories <= 20 || column.declared ? 2 : 3;
  std::vector<std::size_t> kept;
  for (std::size_t c = 0; c < sample.counts.size(); ++c) {
    if (sample.counts[c] >= least) kept.push_back(c);
  }
  if (kept.size() > most) {
    std::ranges::stable_sort(kept, std::greater(), [&](std::size_t c) { return sample.counts[c]; });
    kept.resize(most);
  }
  std::ranges::sort(
      kept, sorts_before, [&](std::size_t c) -> auto& { return column.categories[c]; });
  return kept;
}

// The categories that two rows or more have, other than those kept.
std::vector<std::string> rare_categories(const Column& column, const ColumnSample& sample,
                                         const std::vector<std::size_t>& kept) {
  std::vector<std::size_t> counts = sample.counts;
  for (const std::size_t c : kept) counts[c] = 0;
  std::vector<std::string> rare;
  for (std::size_t c = 0; c < counts.size(); ++c) {
    if (counts[c] >= 2 && composed(column.categories[c])) rare.push_back(column.categories[c]);
  }
  std::ranges::sort(rare);
  return rare;
}

std::vector<std::string> new_categories(const std::vector<std::string>& some,
                                        const std::vector<std::string>& known) {
  std::vector<std::string> unknown;
  for (std::size_t i = 0; const std::int32_t code : match_categories(some, known)) {
    if (code == kUnknownCode) unknown.push_back(some[i]);
    ++i;
  }
  std::ranges::sort(unknown);
  return unknown;
}

std::vector<std::string> known_variants(const Column& column,
                                        const std::vector<std::string>& categories) {
  const std::vector<std::int32_t> codes = match_spellings(column.variants, categories, {});
  std::vector<std::string> variants;
  for (std::size_t v = 0; v < codes.size(); ++v) {
    if (codes[v] != kUnknownCode) variants.push_back(column.variants[v]);
  }
  return variants;
}

class CategoryFeature final : public Feature {
 public:
  static constexpr std::string_view kName = "category";

  /// The schema lists `listed` categories, of which the first have inputs.
  CategoryFeature(std::size_t categories, std::size_t listed, std::vector<float> shares)
      : categories_(categories),
        shares_(std::move(shares)),
        own_codes_(listed + 2, static_cast<float>(categories + 1)) {
    std::iota(own_codes_.data(), own_codes_.data() + categories, 0.0F);
    own_codes_[listed] = static_cast<float>(categories);
  }

  static std::shared_ptr<Feature> fit(const FitColumn& given) {
    constexpr std::size_t kMostOneHot = 256;
    constexpr std::size_t kMostOneHotBesideEmbeddings = 8;
    constexpr std::size_t kMostLookedUp = 2048;
    constexpr std::size_t kLeastRowsBesideMean = 300;
    const auto& [index, column, sample, settings, seen, elsewhere] = given;
    const bool embeds = settings.knots > 0;
    const auto rows = static_cast<float>(sample.present + sample.missing);
    std::vector<float> shares;
    std::size_t most = embeds ? kMostLookedUp : kMostOneHot;
    // Beside a group's mean, the embedding of a category with few rows would only memorise them.
    const auto is_common = [](std::size_t count) { return count >= kLeastRowsBesideMean; };
    if (settings.lists_rare)
      most = std::clamp<std::size_t>(std::ranges::count_if(sample.counts, is_common),
                                     kMostOneHotBesideEmbeddings + 1, most);
    const auto kept = kept_categories(column, sample, most);
    seen.categories.clear();
    for (const std::size_t c : kept) {
      if (!composed(column.categories[c]))
        misuse("the category {} is not UTF-8.", quote(column.categories[c]));
      seen.categories.push_back(column.categories[c]);
      shares.push_back(static_cast<float>(sample.counts[c]) / rows);
    }
    if (shares.empty()) return nullptr;
    if (settings.lists_rare) append(seen.categories, rare_categories(column, sample, kept));
    append(seen.categories, new_categories({elsewhere.begin(), elsewhere.end()}, seen.categories));
    seen.variants = known_variants(column, seen.categories);
    if (sample.missing > 0) shares.push_back(static_cast<float>(sample.missing) / rows);
    if (embeds && kept.size() > kMostOneHotBesideEmbeddings) shares.clear();
    return std::make_shared<CategoryFeature>(kept.size(), seen.categories.size(),
                                             std::move(shares));
  }

  static std::shared_ptr<Feature> load(const StoredFeature& stored) {
    const std::size_t listed = stored.column.categories.size();
    const std::size_t count = stored.fields.value("own_categories", listed);
    const std::vector<float> shares = stored.fields.at("shares");
    const bool fits = shares.empty() || shares.size() == count || shares.size() == count + 1;
    if (stored.column.kind != Kind::category || count == 0 || count > listed || !fits)
      return nullptr;
    return std::make_shared<CategoryFeature>(count, listed, shares);
  }

  std::string_view kind() const override { return kName; }

  Sections<Names> input_names(const Schema& schema) const override {
    const SchemaColumn& column = schema.columns[columns[0]];
    if (is_looked_up()) return {.codes = column.name + " (code)"};
    Names names;
    for (const std::string& category : std::span(column.categories).first(categories_))
      names.push_back(column.name + '=' + category);
    names.resize(shares_.size(), column.name + " (missing)");
    return {names};
  }

  std::vector<std::size_t> code_counts() const override {
    return std::vector(is_looked_up() ? 1 : 0, categories_ + 2);
  }

  void encode(const RowBlock& rows, Sections<float*> out) const override {
    const BoundColumn& column = rows.columns[columns[0]];
    for (std::size_t r = 0, at = 0; r < rows.count; ++r, at += rows.stride) {
      const auto code = static_cast<std::size_t>(own_codes_[column.code(rows.first + r)]);
      if (is_looked_up()) {
        out.codes[at] = static_cast<float>(code);
      } else if (code < shares_.size()) {
        std::fill_n(out.direct + at, shares_.size(), 0.0F);
        out.direct[at + code] = 1;
      } else {
        std::ranges::copy(shares_, out.direct + at);
      }
    }
  }

  Sections<std::vector<op::Value>> lower(Program& program) const override {
    op::Value code = program.cells.at(columns[0]);
    if (lists_more()) code = program.add(op::LookUp{code, own_codes_});
    if (is_looked_up()) return {.codes = {code}};
    return {{program.add(op::OneHot{code, shares_}, shares_.size())}};
  }

  Json save(std::vector<Tensor>& /*tensors*/) const override {
    Json fields{{"shares", shares_}, {"flags_missing", shares_.size() > categories_}};
    if (lists_more()) fields["own_categories"] = categories_;
    return fields;
  }

 private:
  bool lists_more() const { return own_codes_.size() > categories_ + 2; }
  bool is_looked_up() const { return shares_.empty(); }

  std::size_t categories_;
  std::vector<float>
      shares_;  // the one-hot inputs' training means, which an unknown category takes
  std::vector<float> own_codes_;  // for each of the schema's codes
};

}  // namespace

const FeatureKind kCategoryKind = kKindOf<CategoryFeature>;

}  // namespace saltus
