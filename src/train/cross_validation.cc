#include <algorithm>

#include "base/fail.h"
#include "table/columns.h"
#include "train/ensemble.h"
#include "train/framing.h"
#include "train/train.h"

namespace saltus {
namespace {

Scores mean_of(const std::vector<Scores>& folds) {
  Scores mean;
  for (const Scores& fold : folds) mean.rows += fold.rows;
  visit_scores(mean, [&](std::string_view wanted, std::optional<double>& result) {
    double total = 0;
    double count = 0;
    for (const Scores& fold : folds) {
      visit_scores(fold, [&](std::string_view name, const std::optional<double>& value) {
        total += name == wanted ? value.value_or(0) : 0;
        count += name == wanted && value ? 1 : 0;
      });
    }
    if (count > 0) result = total / count;
  });
  return mean;
}

}  // namespace

CrossValidation cross_validate(const Table& table, const TrainOptions& options, int folds) {
  if (folds < 2) misuse("--folds must be 2 or more, not {}.", folds);
  if (!options.checkpoint.empty() || !options.resume.empty())
    misuse("cross-validation takes no checkpoint.");
  const Framing framing(table, options);
  const Table usable = without_identifiers(table, framing.candidates);
  TrainOptions each = options;
  each.task = framing.target.task;
  CrossValidation result{framing.target.task, {}, {}, {}};
  const auto splits = make_folds(framing.splitting(table, Stream::cross_validation), folds);
  // A search fills the device by itself, and has the time limit to itself.
  const std::size_t together = options.recipe == Recipe::best
                                   ? 1
                                   : ensembles_at_once(options.device, *framing.settings.members);
  while (result.folds.size() < splits.size()) {
    std::vector<Table> parts;
    for (std::size_t f = result.folds.size(); f < splits.size() && parts.size() < together; ++f)
      parts.push_back(take_rows(usable, splits[f].training));
    for (const Model& model : train_each(parts, each)) {
      if (result.folds.empty()) result.warnings = model.summary().warnings;
      result.folds.push_back(
          model.evaluate(take_rows(usable, splits[result.folds.size()].validation),
                         {.threads = options.threads, .interrupted = options.interrupted}));
    }
  }
  result.mean = mean_of(result.folds);
  return result;
}

}  // namespace saltus
