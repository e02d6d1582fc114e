#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "report/model_text.h"
#include "saltus/report.h"

namespace saltus {
namespace {

constexpr std::size_t kMostListed = 20;

// A column for each score that `like` has.
Row score_row(std::string title, const Scores& scores, const Scores& like, bool names = false) {
  std::vector<bool> shown;
  visit_scores(like, [&](const char* /*name*/, std::optional<double> value) {
    shown.push_back(value.has_value());
  });
  Row row{std::move(title)};
  auto next = shown.begin();
  visit_scores(scores, [&](const char* name, std::optional<double> value) {
    if (*next++) row.push_back(names ? name : figure(value));
  });
  return row;
}

std::string task_text(const Model& model) {
  std::string text(name_of(model.task()));
  if (is_one_choice(model.task())) text += " (" + quote_some(model.labels(), 4) + ")";
  if (!model.summary().task_guessed) return text;
  return text + (model.task() == Task::regression ? ", guessed; --task multiclass overrides it"
                                                  : ", guessed; --task regression overrides it");
}

std::string ending_text(const Model& model) {
  const Summary& summary = model.summary();
  constexpr auto kReasons =
      spellings("", ", until the validation loss stopped falling", ", until the target loss",
                ", until the time limit", ", until stopped", "");
  std::string text =
      fmt::format("{} in {:.2f} s{}",
                  model.search() ? counted(model.search()->networks, "network")
                                 : counted(summary.epochs, "epoch"),
                  summary.seconds, kReasons.at(static_cast<std::size_t>(summary.ending)));
  if (summary.best_epoch != summary.epochs)
    text += fmt::format("; kept epoch {}", summary.best_epoch);
  return text;
}

std::string classes_text(const Scores& scores) {
  const bool has_matrix = !scores.confusion.empty() && scores.classes.size() <= kMostListed;
  std::vector<Row> rows{{"class", "rows", "precision", "recall"}};
  if (has_matrix) rows[0].emplace_back("  predicted as:");
  for (std::size_t c = 0; c < scores.classes.size(); ++c) {
    const ClassScores& one = scores.classes[c];
    Row& row = rows.emplace_back(
        Row{one.label, grouped(one.rows), figure(one.precision()), figure(one.recall()), ""});
    if (!has_matrix) continue;
    for (const std::size_t count : scores.confusion[c]) row.push_back(grouped(count));
    rows[0].push_back(one.label);
  }
  return aligned(rows, "l" + std::string(4 + kMostListed, 'r'));
}

std::string groups_text(const Scores& scores) {
  std::vector<Row> rows{score_row("group", scores, scores, true)};
  for (const Scores& group : scores.groups)
    rows.push_back(score_row(group.group.empty() ? "(missing)" : group.group, group, scores));
  const auto add_column = [&](const char* name, const auto& cell_of) {
    rows[0].emplace_back(name);
    for (std::size_t g = 0; g < scores.groups.size(); ++g)
      rows[g + 1].push_back(cell_of(scores.groups[g]));
  };
  add_column("rows", [](const Scores& group) { return grouped(group.rows); });
  if (scores.mean_actual) {
    add_column("mean actual", [](const Scores& group) { return figure(group.mean_actual); });
    add_column("mean predicted", [](const Scores& group) { return figure(group.mean_predicted); });
  }
  if (scores.costs)
    add_column("cost", [](const Scores& group) { return figure(group.costs->now); });
  return aligned(rows, "lrrrrrrrr");
}

}  // namespace

std::string to_text(const Model& trained) {
  const Summary& summary = trained.summary();
  std::string rows = fmt::format("{} of {}", counted(summary.rows, "row"),
                                 counted(trained.features().size(), "column"));
  if (summary.rows_without_target > 0)
    rows +=
        fmt::format("; left out {} with a missing target", grouped(summary.rows_without_target));
  std::vector<Row> facts{
      {"Target", quote_some(trained.targets())}, {"Task", task_text(trained)}, {"Data", rows}};
  for (std::size_t i = 0; i < std::min(summary.ignored.size(), kMostListed); ++i) {
    facts.push_back({i == 0 ? "Ignored" : "",
                     quote(summary.ignored[i].name) + ": " + summary.ignored[i].detail});
  }
  if (summary.ignored.size() > kMostListed)
    facts.push_back({"", fmt::format("and {} more", summary.ignored.size() - kMostListed)});
  for (std::size_t i = 0; i < std::min(summary.derived.size(), kMostListed); ++i)
    facts.push_back({i == 0 ? "Derived" : "", quote(summary.derived[i])});
  if (summary.derived.size() > kMostListed)
    facts.push_back({"", fmt::format("and {} more", summary.derived.size() - kMostListed)});
  facts.push_back({"Recipe", recipe_text(trained)});
  facts.push_back({"Trained", ending_text(trained)});
  std::vector<Finding> serious = summary.findings;
  std::erase_if(serious, [](const Finding& finding) { return !finding.serious; });
  const Scores& scores = summary.scores;
  const std::string where = fmt::format(
      "On {}", counted(scores.rows, !summary.validated                ? "training row"
                                    : !trained.options().time.empty() ? "later row"
                                    : trained.options().validation    ? "validation row"
                                                                      : "out-of-fold row"));
  return fmt::format(
      "{}{}\n{}{}", aligned(facts), winners_text(trained),
      aligned({score_row(where, scores, scores, true), score_row("this model", scores, scores),
               score_row("a constant guess", summary.baseline, scores)},
              "lrrrr"),
      findings_text(serious));
}

std::string to_text(const Scores& scores) {
  std::string text = aligned(
      {score_row("rows", scores, scores, true), score_row(grouped(scores.rows), scores, scores)},
      "rrrrr");
  if (!scores.classes.empty()) text += '\n' + classes_text(scores);
  if (!scores.groups.empty()) text += '\n' + groups_text(scores);
  if (const auto& costs = scores.costs) {
    text += fmt::format(
        "\nOn these rows the mistakes cost {}. They cost least, {}, at --threshold {}.\n",
        figure(costs->now), figure(costs->least), costs->threshold);
  } else if (scores.best_threshold) {
    text += fmt::format("\nOn these rows F1 is highest, {}, at --threshold {}.\n",
                        figure(scores.best_f1), *scores.best_threshold);
  }
  return text;
}

std::string to_text(const CrossValidation& result) {
  std::vector<Row> rows{score_row("fold", result.mean, result.mean, true)};
  for (const Scores& fold : result.folds)
    rows.push_back(score_row(std::to_string(rows.size()), fold, result.mean));
  rows.push_back(score_row("mean", result.mean, result.mean));
  return fmt::format("{}, {}\n\n{}", name_of(result.task),
                     counted(result.mean.rows, "held-out row"), aligned(rows, "lrrrr"));
}

std::string to_text(const Table& table, const Description& description) {
  const Origin& origin = table.origin;
  const std::string separator = origin.separator == '\t'  ? "tabs"
                                : origin.separator == ' ' ? "spaces"
                                                          : quote({&origin.separator, 1});
  std::string text = fmt::format("{}: {} and {}, {}", origin.name, counted(table.rows, "row"),
                                 counted(table.columns.size(), "column"),
                                 origin.has_header ? "with a header" : "with no header");
  if (table.columns.size() > 1 && origin.separator != 0) text += ", separated by " + separator;
  if (origin.skipped_lines > 0)
    text += fmt::format(", below {} passed over", counted(origin.skipped_lines, "line"));
  std::vector<Row> rows{{"column", "kind", "missing", ""}};
  for (const ColumnReport& column : description.columns) {
    rows.push_back(
        {column.name, std::string(name_of(column.kind)), grouped(column.missing), column.detail});
  }
  return text + "\n\n" + aligned(rows, "llr");
}

}  // namespace saltus
