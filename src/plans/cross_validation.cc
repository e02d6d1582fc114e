#include <algorithm>

#include "base/fail.h"
#include "plans/copies.h"
#include "plans/roles.h"
#include "plans/train.h"
#include "table/columns.h"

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
  if (folds < 2) misuse("{} must be 2 or more, not {}.", option("folds"), folds);
  if (!options.checkpoint.empty() || !options.resume.empty())
    misuse("cross-validation takes no checkpoint.");
  Runner runner(options);
  Roles roles(table, options);
  const Table usable = roles.without_identifiers(table);
  TrainOptions each = options;
  each.task = roles.target.task;
  const auto has_placeholders = [](const TargetColumn& column) {
    return !column.placeholders.empty();
  };
  if (std::ranges::none_of(roles.target.columns, has_placeholders))
    each.keep_extremes = true;  // the whole has none
  CrossValidation result{roles.target.task, {}, {}, {}};
  const auto splits = make_folds(roles.splitting(table, Stream::cross_validation), folds);
  // A search fills the device by itself.
  const std::size_t together =
      options.recipe == Recipe::best ? 1 : runner.fits_at_once(roles.settings.members);
  while (result.folds.size() < splits.size()) {
    std::vector<Table> parts;
    for (std::size_t f = result.folds.size(); f < splits.size() && parts.size() < together; ++f)
      parts.push_back(take_rows(usable, splits[f].training));
    const double share = static_cast<double>(parts.size()) /
                         static_cast<double>(splits.size() - result.folds.size());
    // The rest of each fold's time is for scoring the rows that it left out.
    for (const Model& model : train_each(parts, each, runner, runner.deadline(0.9 * share))) {
      if (result.folds.empty()) {
        result.warnings = model.summary().warnings;
        std::erase(result.warnings, copies_warning(model.summary().copies));
        if (roles.copies > 0) result.warnings.emplace_back(copies_warning(roles.copies));
      }
      result.folds.push_back(
          model.evaluate(take_rows(usable, splits[result.folds.size()].validation),
                         {.threads = options.threads, .interrupted = options.interrupted}));
    }
  }
  result.mean = mean_of(result.folds);
  return result;
}

}  // namespace saltus
