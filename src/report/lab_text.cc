#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "report/model_text.h"
#include "report/worked_steps.h"
#include "saltus/report.h"

namespace saltus {
namespace {

constexpr std::size_t kMostColumnsListed = 30;

std::string percent(std::optional<double> share) {
  return share ? fmt::format("{:.0f}%", 100 * *share) : "-";
}

std::string spread_text(const Distribution& d) {
  return fmt::format("{:.3g} ± {:.3g}", d.mean, d.deviation);
}

std::string sparkline(const Distribution& distribution) {
  constexpr auto kBars = spellings(" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█");
  std::vector<double> bins(10);
  const std::vector<double>& shares = distribution.histogram;
  for (std::size_t i = 0; i < shares.size(); ++i)
    bins[i * bins.size() / shares.size()] += shares[i];
  const double tallest = std::max(*std::max_element(bins.begin(), bins.end()), 1e-9);
  std::string line;
  for (const double bin : bins)
    line += kBars.at(static_cast<std::size_t>(std::ceil(bin / tallest * 8)));
  return line;
}

std::string layers_text(const std::vector<LayerReport>& layers) {
  std::vector<Row> rows{{"layer", "units", "activation"}};
  if (layers[0].sums)
    rows[0].insert(rows[0].end(), {"sums", "outputs", "", "dead", "saturated", "gradient"});
  for (const LayerReport& layer : layers) {
    Row& row =
        rows.emplace_back(Row{&layer == &layers.back() ? "output" : std::to_string(rows.size()),
                              grouped(layer.units), std::string(name_of(layer.activation))});
    if (!layer.sums) continue;
    row.insert(row.end(), {spread_text(*layer.sums), spread_text(*layer.outputs),
                           sparkline(*layer.outputs), percent(layer.dead), percent(layer.saturated),
                           fmt::format("{:.2e}", *layer.gradient)});
  }
  return aligned(rows, "lrlrrlrrr");
}

// The value as ●, over its slope as ·.
std::string plot(const ActivationReport& report) {
  constexpr int kHeight = 9;
  constexpr std::size_t kWidth = 61;
  const auto [least, most] = std::minmax_element(report.values.begin(), report.values.end());
  const double low = std::min(*least, 0.0);
  const double high = std::clamp(*most, 1.0, 6.0);
  const auto line_of = [&](double y) {
    return std::lround((high - y) / (high - low) * (kHeight - 1));
  };
  std::string text;
  for (int line = 0; line < kHeight; ++line) {
    std::string marks;
    for (std::size_t column = 0; column < kWidth; ++column) {
      const std::size_t i = column * (report.points.size() - 1) / (kWidth - 1);
      const char* axis = line == line_of(0) ? "─" : column == kWidth / 2 ? "│" : " ";
      marks += line_of(report.values[i]) == line   ? "●"
               : line_of(report.slopes[i]) == line ? "·"
                                                   : axis;
    }
    const std::string label = line == 0             ? fmt::format("{:.1f}", high)
                              : line == kHeight - 1 ? fmt::format("{:.1f}", low)
                                                    : "";
    text += fmt::format("  {:>5} {}\n", label, marks.substr(0, marks.find_last_not_of(' ') + 1));
  }
  return text + fmt::format("        {:<8}{:^45}{:>8}\n", report.points.front(),
                            "● value   · slope", report.points.back());
}

std::string values_text(const ActivationReport& report) {
  if (report.activation == Activation::softmax) {
    return fmt::format("softmax({}) = ({:.4f})\n", fmt::join(report.points, ", "),
                       fmt::join(report.values, ", "));
  }
  std::string text;
  for (std::size_t i = 0; i < report.points.size(); ++i) {
    text += fmt::format("{}({}) = {:.5g}, with slope {:.5g}\n", name_of(report.activation),
                        report.points[i], report.values[i], report.slopes[i]);
  }
  return text;
}

}  // namespace

std::string to_text(const Inspection& inspection) {
  const Model& model = inspection.model;
  std::string text = aligned({{"Target", quote_some(model.targets())},
                              {"Task", std::string(name_of(model.task()))},
                              {"Columns", quote_some(model.features())},
                              {"Recipe", recipe_text(model)},
                              {"Size", counted(inspection.parameters, "parameter")}});
  std::vector<Row> held{{"column", "text that the model holds"}};
  for (const auto& [column, texts] : inspection.text)
    held.push_back({column, quote_some(texts, 6)});
  if (held.size() > 1) text += '\n' + aligned(held);
  text += winners_text(model);
  text += (inspection.networks > 1 ? "\n  The first network:\n" : "\n") +
          layers_text(inspection.layers);
  if (inspection.scores) {
    std::vector<Row> rows{{"column", "skill lost when shuffled"}};
    for (const ColumnEffect& column : inspection.importance) {
      if (rows.size() <= kMostColumnsListed)
        rows.push_back({column.name, fmt::format("{:.4f}", column.effect)});
    }
    text += fmt::format(
        "\n  Skill on {}: {}, where a constant guess has 0 and a perfect model 1.\n\n{}",
        counted(inspection.scores->rows, "row"), figure(inspection.scores->skill),
        aligned(rows, "lr"));
  }
  if (!inspection.findings.empty()) return text + findings_text(inspection.findings);
  if (inspection.rows > 0 && !inspection.scores)
    return text + fmt::format("\nIn {}, no column differs clearly from training.\n",
                              counted(inspection.rows, "row"));
  return text + (inspection.scores ? "\nNo faults found.\n"
                                   : "\nGive it a table too, to measure its layers.\n");
}

std::string to_text(const Explanation& explanation) {
  std::vector<Explanation::Cell> cells = explanation.cells;
  std::stable_sort(cells.begin(), cells.end(),
                   [](auto& a, auto& b) { return std::abs(a.effect) > std::abs(b.effect); });
  std::vector<Row> rows{{"column", "value", "moved " + explanation.output_name + " by"}};
  for (const Explanation::Cell& cell : cells) {
    if (rows.size() <= kMostColumnsListed)
      rows.push_back({cell.column, cell.value.empty() ? "(missing)" : cell.value,
                      (cell.effect > 0 ? "+" : "") + figure(cell.effect)});
  }
  rows.push_back({"from a typical row's", "", figure(explanation.typical)});
  std::string text = fmt::format("Row {}\n\n{}", explanation.row + 1, aligned(rows, "llr"));
  rows = {{"input", "scaled"}};
  for (std::size_t i = 0; i < explanation.inputs.size(); ++i)
    rows.push_back({explanation.inputs[i], figure(explanation.scaled[i])});
  if (rows.size() <= 2 * kMostColumnsListed) text += '\n' + aligned(rows, "lr");
  for (std::size_t l = 0; l < explanation.layers.size(); ++l) {
    const Explanation::Step& step = explanation.layers[l];
    rows = {{l + 1 == explanation.layers.size() ? "output" : fmt::format("layer {}", l + 1),
             "weighted sum", std::string(name_of(step.activation))}};
    for (std::size_t unit = 0; unit < step.sums.size(); ++unit)
      rows.push_back(
          {fmt::format("unit {}", unit + 1), figure(step.sums[unit]), figure(step.outputs[unit])});
    text += '\n' + aligned(rows, "lrr");
  }
  text += fmt::format("\n{} = {}", printable(explanation.output_name), figure(explanation.output));
  if (const auto threshold = explanation.threshold) {
    text += fmt::format(", which {} the threshold of {}",
                        explanation.output >= *threshold ? "reaches" : "is below", *threshold);
  }
  text += explanation.decision.empty()
              ? ".\n"
              : fmt::format(", so the prediction is {}.\n", quote(explanation.decision));
  if (!explanation.backward) return text;
  for (const WorkedStep& step : worked_steps(*explanation.backward))
    text +=
        fmt::format("\n{}\n  {}\n    {}\n", step.title, step.rule, fmt::join(step.lines, "\n    "));
  return text;
}

std::string to_text(const Comparison& comparison) {
  const TrainOptions& options = comparison.options;
  std::vector<Row> rows{{"activation", "loss", "spread",
                         options.task == Task::regression ? "r2" : "accuracy", "rate", "epochs",
                         "seconds", "dead", "saturated", "gradient", ""}};
  for (const Contender& one : comparison.results) {
    Row& row = rows.emplace_back(
        Row{std::string(name_of(one.activation)), one.loss ? figure(one.loss) : "diverged"});
    if (!one.loss) continue;
    row.insert(row.end(),
               {fmt::format("{:.2g}", one.spread), figure(one.score),
                fmt::format("{:g}", one.learning_rate), fmt::format("{:.0f}", one.epochs),
                fmt::format("{:.2f}", one.seconds), percent(one.dead), percent(one.saturated),
                fmt::format("{:.1e}", one.gradient),
                rows.size() == 2                                ? "best"
                : !one.ties_with_best                           ? ""
                : *one.loss > 1.1 * *comparison.results[0].loss ? "unsure"
                                                                : "tie"});
  }
  const std::string sample = comparison.rows < comparison.table_rows
                                 ? fmt::format("A sample of {} of the ", grouped(comparison.rows))
                                 : "All ";
  return fmt::format("{}{}; recipe {}, layers {}; {} seeds.\n\n{}\n{}\n", sample,
                     counted(comparison.table_rows, "row"), name_of(*options.recipe),
                     fmt::join(*options.layers, ","), comparison.seeds,
                     aligned(rows, "lrrrrrrrrrl"),
                     wrap(comparison.recommendation) +
                         (comparison.command.empty() ? "" : "\n  " + comparison.command));
}

std::string to_text(const std::vector<ActivationReport>& activations) {
  std::string text;
  for (const ActivationReport& report : activations) {
    if (!report.is_grid) {
      text += values_text(report);
      continue;
    }
    const char* layers = !report.suits_hidden  ? "the output layer"
                         : report.suits_output ? "hidden and output layers"
                                               : "hidden layers";
    text += fmt::format("{}{}\n{}{}", text.empty() ? "" : "\n", name_of(report.activation),
                        aligned({{"f(x)", report.formula},
                                 {"f'(x)", report.derivative},
                                 {"range", report.range},
                                 {"flat", report.flat},
                                 {"suits", layers},
                                 {"use", report.use}}),
                        plot(report));
  }
  return text;
}

}  // namespace saltus
