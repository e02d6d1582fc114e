#include "model/evaluation.h"

#include "base/fail.h"
#include "base/limits.h"
#include "table/cells.h"

namespace saltus {

Evaluation::Evaluation(const ModelData& model, const PredictOptions& options)
    : model_(model), options_(options), scorer_(model), warnings_(model.schema) {
  if (options.costs.empty()) return;
  if (model.target.task != Task::binary)
    misuse("{} is for binary models, and this one is {}.", option("costs"),
           name_of(model.target.task));
  if (options.costs.size() != 2 || !all_finite(options.costs) ||
      std::ranges::min(options.costs) < 0 || std::ranges::max(options.costs) == 0)
    misuse(
        "{} takes two numbers of 0 or more, and not both 0: the cost of a false alarm, and of a "
        "miss.",
        option("costs"));
}

std::vector<std::size_t> Evaluation::group_column(const std::vector<std::string>& names) const {
  if (options_.by.empty()) return {};
  std::vector<std::size_t> columns = select_columns({options_.by}, names, "by");
  if (columns.size() > 1) misuse("{} takes one column.", option("by"));
  return columns;
}

void Evaluation::add(const Table& table, std::span<const std::string> groups) {
  Binding binding(model_.schema, table);
  Dataset known{table.rows, read_labels(model_.target, binding)};
  if (Weighting weighting = model_.weighting; !model_.record.constant.empty())
    known = targets_in(model_, binding, known.labels, known_rows(model_, known.labels), weighting);
  const Predictions predictions = predict_bound(model_, binding, options_, warnings_);
  scorer_.add(predictions, known);
  if (groups.empty()) return;

  const CellRules rules(model_.schema.reading);
  std::map<std::string_view, RowList> members;
  for (const std::uint32_t row : labelled_rows(model_.target, known.labels))
    members[groups[row]].push_back(row);
  for (const auto& [cell, rows] : members) {
    Predictions own{rows.size(), predictions.targets, predictions.classes,
                    take_rows(predictions.values, predictions.targets, rows),
                    take_rows(predictions.probabilities, predictions.classes, rows)};
    const std::string name = rules.clean(cell, 1);
    Group& group = groups_.try_emplace(category_key(name), model_).first->second;
    group.scorer.add(own, known.targets_of(rows));
    group.spellings[name] += rows.size();
    if (groups_.size() > limits::kGroups)
      misuse("{} names a column with over {}. Choose one with fewer.", option("by"),
             counted(limits::kGroups, "value"));
  }
}

Scores Evaluation::finish() {
  Scores scores = scorer_.finish(options_.costs);
  append(scores.warnings, warnings_.texts(model_.schema));
  for (auto& [key, group] : groups_) {
    const auto rows = [](const auto& spelling) { return spelling.second; };
    scores.groups.push_back(group.scorer.finish(options_.costs));
    scores.groups.back().group = std::ranges::max_element(group.spellings, {}, rows)->first;
  }
  std::ranges::sort(scores.groups, sorts_before, &Scores::group);
  return scores;
}

}  // namespace saltus
