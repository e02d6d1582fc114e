// Text as inputs: a ridge regression's prediction of each signal from the tf-idf of its terms, and
// the logarithm of its count of words.
#include <algorithm>

#include "features/derived.h"
#include "features/kinds.h"
#include "features/ridge.h"
#include "features/terms.h"

namespace saltus {
namespace {

float length_input(std::size_t words) { return std::log(1.0F + static_cast<float>(words)) / 2; }

class TextFeature final : public Feature {
 public:
  static constexpr std::string_view kName = "text";

  TextFeature(std::vector<float> terms, std::vector<float> table, bool has_grams)
      : terms_(std::move(terms)), table_(std::move(table)), has_grams_(has_grams) {
    for (std::uint32_t bucket = 0; bucket <= 1U << (kTermBits - kBucketBits); ++bucket)
      buckets_.push_back(
          std::ranges::lower_bound(terms_, static_cast<float>(bucket << kBucketBits)) -
          terms_.begin());
  }

  static std::shared_ptr<Feature> load(const StoredFeature& stored) {
    if (stored.file == nullptr || !stored.column.is_text || stored.column.kind != Kind::category)
      return nullptr;
    auto terms = stored.file->read(stored.prefix + "terms");
    auto table = stored.file->read(stored.prefix + "table");
    if (terms.empty() || !std::ranges::is_sorted(terms) || table.empty() ||
        table.size() % (terms.size() + 1) != 0)
      return nullptr;
    return std::make_shared<TextFeature>(std::move(terms), std::move(table),
                                         stored.fields.at("has_grams"));
  }

  std::string_view kind() const override { return kName; }
  std::string derivation(const Schema& schema) const override {
    return "words of " + schema.columns[columns[0]].name;
  }

  Sections<Names> input_names(const Schema& schema) const override {
    Names names = std::vector(width() - 1, derivation(schema));
    names.push_back(derivation(schema) + " (count)");
    return {names};
  }

  void encode(const RowBlock& rows, Sections<float*> out) const override {
    const BoundColumn& cells = rows.columns[columns[0]];
    const std::size_t count = width();
    for (std::size_t r = 0; r < rows.count; ++r) {
      const std::size_t row = rows.first + r;
      const bool is_missing = cells.code(row) == cells.codes[0];
      float* sums = out.direct + r * rows.stride;
      std::fill_n(sums, count, 0.0F);
      const std::size_t words = for_each_term(
          is_missing ? std::string_view() : cells.column->categories[cells.column->codes[row]],
          has_grams_, [&](std::uint32_t term) {
            std::transform(sums, sums + count, &table_[find(term) * count], sums, std::plus());
          });
      for (std::size_t s = 0; s + 1 < count; ++s) sums[s] /= std::sqrt(sums[count - 1] + 1);
      sums[count - 1] = length_input(words);
    }
  }

  Sections<std::vector<op::Value>> lower(Program& program) const override {
    const op::Value code = program.cells.at(columns[0]);
    const std::size_t input = std::get<op::ReadCode>(program.operations[code].what).input;
    return {{program.add(op::ScoreText{input, code, terms_, table_, has_grams_}, width())}};
  }

  Json save(std::vector<Tensor>& tensors) const override {
    tensors.push_back({"terms", {terms_.size()}, terms_});
    tensors.push_back({"table", {terms_.size() + 1, width()}, table_});
    return {{"has_grams", has_grams_}};
  }

 private:
  static constexpr int kBucketBits = 6;

  std::size_t width() const { return table_.size() / (terms_.size() + 1); }
  std::size_t find(std::uint32_t term) const {
    for (std::size_t t = buckets_[term >> kBucketBits]; t < buckets_[(term >> kBucketBits) + 1];
         ++t) {
      if (terms_[t] == static_cast<float>(term)) return t;
    }
    return terms_.size();
  }

  std::vector<float> terms_;  // sorted hashes, which a float holds exactly
  // [terms + 1, signals + 1]: each weight × idf, and then idf². The last row is for any other term.
  std::vector<float> table_;
  bool has_grams_;
  std::vector<std::uint32_t> buckets_;  // where the terms with each prefix begin
};

// A column's distinct texts as rows of tf-idf. The vocabulary has the commonest terms of those that
// are in two rows or more, so nothing that only one row says.
struct Corpus {
  Corpus(const Column& column, const CrossFit& cross) {
    constexpr std::size_t kShortText = 100;
    std::vector<std::uint32_t> uses(column.categories.size());
    std::size_t bytes = 0;
    for (std::size_t row = 0; row < cross.rows(); ++row) {
      if (column.codes[row] < 0 || !cross.has(0, cross.part(row))) continue;
      ++uses[column.codes[row]];
      ++rows;
      bytes += column.categories[column.codes[row]].size();
    }
    has_grams = bytes < kShortText * rows;
    const std::vector<std::uint32_t> places = choose_terms(column, uses);
    for (const std::string& text : column.categories) {
      float square = 1;
      words.push_back(for_each_term(text, has_grams, [&](std::uint32_t term) {
        if (places[term] > 0) matrix.columns.push_back(places[term] - 1);
        square +=
            std::pow(places[term] > 0 ? matrix.column_scales[places[term] - 1] : idf(1), 2.0F);
      }));
      matrix.starts.push_back(matrix.columns.size());
      matrix.row_scales.push_back(1 / std::sqrt(square));
    }
  }

  float idf(std::size_t count) const {
    return 1 + std::log(static_cast<float>(rows + 1) / static_cast<float>(count + 1));
  }

  // Returns each term's position in the vocabulary, plus one, or 0.
  std::vector<std::uint32_t> choose_terms(const Column& column,
                                          const std::vector<std::uint32_t>& uses) {
    constexpr std::ptrdiff_t kMostTerms = 1 << 17;
    std::vector<std::uint32_t> counts(1U << kTermBits);
    std::vector<bool> is_counted(counts.size());
    std::vector<std::uint32_t> own;
    std::size_t listed = 0;
    for (std::size_t text = 0; text < uses.size(); ++text, own.clear()) {
      for_each_term(column.categories[text], has_grams, [&](std::uint32_t term) {
        if (!is_counted[term]) counts[own.emplace_back(term)] += uses[text];
        is_counted[term] = true;
        ++listed;
      });
      for (const std::uint32_t term : own) is_counted[term] = false;
    }
    matrix.columns.reserve(listed);
    std::uint32_t least = 2;
    while (std::ranges::count_if(counts, [&](std::uint32_t count) { return count >= least; }) >
           kMostTerms)
      least += least / 2;
    for (std::uint32_t term = 0; term < counts.size(); ++term) {
      if (counts[term] >= least) {
        terms.push_back(static_cast<float>(term));
        matrix.column_scales.push_back(idf(counts[term]));
      }
      counts[term] = counts[term] >= least ? terms.size() : 0;
    }
    return counts;
  }

  std::size_t rows = 0;  // that are used, and not blank
  bool has_grams = false;
  std::vector<float> terms;
  TermMatrix matrix;
  std::vector<std::uint32_t> words;  // in each text
};

// Solves the regressions from number `first`, of those that are laid out as [subsets, signals].
std::vector<Lanes> regress(const Column& column, const Corpus& corpus, const CrossFit& cross,
                           std::size_t first) {
  const std::size_t count = std::min(Lanes().size(), cross.subsets() * cross.width() - first);
  std::vector<Lanes> counts(column.categories.size());
  std::vector<Lanes> sums(counts.size());
  for (std::size_t l = 0; l < count; ++l) {
    const auto [subset, signal] =
        std::pair((first + l) / cross.width(), (first + l) % cross.width());
    for (std::size_t row = 0; row < cross.rows(); ++row) {
      if (column.codes[row] < 0 || !cross.has(subset, cross.part(row))) continue;
      ++counts[column.codes[row]][l];
      sums[column.codes[row]][l] += cross.signals(row)[signal];
    }
  }
  return solve_ridge(corpus.matrix, counts, sums);
}

}  // namespace

const FeatureKind kTextKind{TextFeature::kName, nullptr, TextFeature::load};

bool looks_like_text(const Column& column) {
  constexpr std::size_t kLeastTexts = 100;
  const std::vector<std::string>& texts = column.categories;
  if (column.kind != Kind::category || column.declared || texts.size() < kLeastTexts) return false;
  std::size_t phrases = 0;
  for (std::size_t i = 0; i < kLeastTexts; ++i) {
    const std::string& text = texts[i * texts.size() / kLeastTexts];
    const bool has_letter = std::ranges::any_of(text, [](unsigned char c) { return c >= 'A'; });
    phrases += has_letter && for_each_term(text, false, [](std::uint32_t) {}) > 1 ? 1 : 0;
  }
  return 2 * phrases > kLeastTexts;
}

std::shared_ptr<Feature> text_length(std::size_t position) {
  const auto feature =
      std::make_shared<TextFeature>(std::vector{0.0F}, std::vector{0.0F, 0.0F}, false);
  feature->columns = {position};
  return feature;
}

Derived fit_text(const Column& column, std::size_t position, const CrossFit& cross,
                 Workers& workers) {
  constexpr std::size_t kLanes = Lanes().size();
  const Corpus corpus(column, cross);
  if (corpus.terms.empty()) return {};
  const std::size_t signals = cross.width();
  const std::size_t width = signals + 1;
  std::vector<float> table((corpus.terms.size() + 1) * width);
  for (std::size_t t = 0; t <= corpus.terms.size(); ++t)
    table[t * width + signals] =
        std::pow(t < corpus.terms.size() ? corpus.matrix.column_scales[t] : corpus.idf(1), 2.0F);
  std::vector<float> inputs(cross.views() * cross.rows() * width);
  workers.for_each((cross.subsets() * signals + kLanes - 1) / kLanes, [&](std::size_t job,
                                                                          std::size_t /*part*/) {
    const std::size_t first = job * kLanes;
    const std::vector<Lanes> weights = regress(column, corpus, cross, first);
    for (std::size_t t = 0; t < weights.size() && first < signals; ++t)
      std::copy_n(weights[t].begin(), std::min(kLanes, signals - first), &table[t * width + first]);
    for (std::size_t row = 0; row < cross.rows(); ++row) {
      if (column.codes[row] < 0) continue;
      const Lanes scores = corpus.matrix.times(column.codes[row], weights);
      for (std::size_t v = 0; v < cross.views(); ++v) {
        float* out = &inputs[(v * cross.rows() + row) * width];
        if (job == 0) out[signals] = length_input(corpus.words[column.codes[row]]);
        for (std::size_t s = 0, at = cross.subset(v, row) * signals; s < signals; ++s, ++at) {
          if (at / kLanes == job) out[s] = scores[at % kLanes];
        }
      }
    }
  });
  const auto feature =
      std::make_shared<TextFeature>(corpus.terms, std::move(table), corpus.has_grams);
  feature->columns = {position};
  return {feature, std::move(inputs)};
}

}  // namespace saltus
