#include "diagnose/drift.h"

#include <numeric>

#include "base/fail.h"

namespace saltus {
namespace {

using Counts = std::span<const float>;

double total_of(Counts counts) { return std::reduce(counts.begin(), counts.end(), 0.0); }

// The difference must be both large and beyond chance. Its size is near the population stability
// index, but finite for an empty bin. Chance gives so large a G statistic less than once in a
// million.
bool differ(Counts before, Counts now) {
  constexpr double kLeastSize = 0.1;
  constexpr double kLeastG = 50;
  const double old_rows = total_of(before);
  const double new_rows = total_of(now);
  double size = 0;
  double g = 0;
  for (std::size_t bin = 0; bin < before.size(); ++bin) {
    const double pooled = (before[bin] + now[bin]) / (old_rows + new_rows);
    for (const auto& [count, rows] :
         {std::pair(before[bin], old_rows), std::pair(now[bin], new_rows)})
      g += count > 0 ? 2 * count * std::log(count / rows / pooled) : 0;
    size += 4 * std::pow(std::sqrt(before[bin] / old_rows) - std::sqrt(now[bin] / new_rows), 2);
  }
  return size > kLeastSize && g > kLeastG;
}

std::string shares_text(double now, double before) {
  return fmt::format("{:.0f}% of its values, against {:.0f}% in training.", 100 * now,
                     100 * before);
}

// The bin whose share differs most, and its shares now and before. With `accumulates`, the shares
// are of that bin and those below it.
std::tuple<std::size_t, double, double> largest_change(Counts before, Counts now,
                                                       bool accumulates) {
  std::tuple<std::size_t, double, double> largest{0, 0, 0};
  double new_share = 0;
  double old_share = 0;
  for (std::size_t bin = 0; bin < before.size(); ++bin) {
    new_share = (accumulates ? new_share : 0) + now[bin] / total_of(now);
    old_share = (accumulates ? old_share : 0) + before[bin] / total_of(before);
    if (std::abs(new_share - old_share) > std::abs(std::get<1>(largest) - std::get<2>(largest)))
      largest = {bin, new_share, old_share};
  }
  return largest;
}

// By how much the values were multiplied, if both their size and their spread say so.
std::optional<double> scale_change(std::span<const double> before, std::span<const double> now) {
  const auto size_of = [](std::span<const double> edges) {
    return std::transform_reduce(edges.begin(), edges.end(), 0.0, std::plus(),
                                 [](double edge) { return std::abs(edge); });
  };
  const double size = size_of(now) / size_of(before);
  const double spread = (now.back() - now.front()) / (before.back() - before.front());
  const bool is_scaled = (size > 2 && spread > 2) || (size < 0.5 && spread < 0.5);
  return is_scaled && size > 0 && std::isfinite(size) ? std::optional(size) : std::nullopt;
}

Finding drift(const SchemaColumn& column, const std::string& what, const char* remedy) {
  return {"drift", fmt::format("Column {} {}", quote(column.name), what), remedy, true};
}

Finding moved(const SchemaColumn& column, const Column& cells, std::span<const double> edges,
              Counts before, Counts now) {
  constexpr const char* kRemedy =
      "If the change is real, score the model on recent rows, and train it anew if need be.";
  const auto [bin, new_share, old_share] =
      largest_change(before, now, column.kind != Kind::category);
  const double edge = edges[std::min(bin, edges.size() - 1)];
  const std::string shares = shares_text(new_share, old_share);
  if (column.kind == Kind::category) {
    const bool is_named =
        bin < edges.size() && edge >= 0 && edge < static_cast<double>(column.categories.size());
    const std::string which = is_named
                                  ? quote(column.categories[static_cast<std::size_t>(edge)]) + " is"
                              : bin == Profile::kUnknown ? "unknown categories are"
                                                         : "its rarer categories are";
    return drift(column, fmt::format("has moved: {} {}", which, shares), kRemedy);
  }
  if (const auto factor =
          scale_change(edges, edges_for(cells.numbers, all_rows(cells.numbers.size())))) {
    return drift(
        column,
        fmt::format("has changed scale: its values are about {:g} times those of training.",
                    std::round(*factor / rounding_step(*factor, 1)) * rounding_step(*factor, 1)),
        "Check its units.");
  }
  return drift(column, fmt::format("has moved: those up to {:.4g} are {}", edge, shares), kRemedy);
}

}  // namespace

std::vector<Finding> findings_of_drift(const ModelData& model, Binding& binding, Workers& workers) {
  const Profile fresh = profile_like(model.profile, binding, workers);
  std::vector<Finding> findings;
  for (std::size_t next = 0; const std::size_t c : model.schema.inputs()) {
    const std::size_t input = next++;
    const SchemaColumn& column = model.schema.columns[c];
    const auto presence = [&](const Profile& profile) {
      const Counts counts = profile.counts_of(input);
      return std::array{counts.back(),
                        static_cast<float>(total_of(counts.first(Profile::kMissing)))};
    };
    const auto [old_blanks, new_blanks] = std::pair(presence(model.profile), presence(fresh));
    const Counts before = model.profile.counts_of(input).first(Profile::kMissing);
    const Counts now = fresh.counts_of(input).first(Profile::kMissing);
    // New rows are expected to have later dates and other texts.
    const bool may_move =
        column.kind == Kind::date || column.is_text || column.name == model.settings.time;
    if (differ(old_blanks, new_blanks)) {
      const double new_share = new_blanks[0] / total_of(new_blanks);
      const double old_share = old_blanks[0] / total_of(old_blanks);
      findings.push_back(drift(column,
                               fmt::format("has {}: blanks are {}",
                                           new_share > old_share ? "gone blank" : "fewer blanks",
                                           shares_text(new_share, old_share)),
                               "Check where the column comes from."));
    } else if (!may_move && differ(before, now)) {
      findings.push_back(
          moved(column, binding.column(c), model.profile.edges_of(input), before, now));
    }
  }
  return findings;
}

}  // namespace saltus
