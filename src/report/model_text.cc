#include "report/model_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "model/model_data.h"

namespace saltus {
namespace {

std::string network_text(const TrainOptions& options) {
  if (options.layers.value_or(std::vector<int>()).empty()) return "no hidden layer";
  std::vector<std::string_view> names;
  for (const Activation activation : options.activation.value_or(std::vector<Activation>()))
    names.push_back(name_of(activation));
  return fmt::format("layers {} with {}", fmt::join(*options.layers, ","), fmt::join(names, ","));
}

}  // namespace

std::string findings_text(const std::vector<Finding>& findings) {
  std::string text;
  for (const Finding& finding : findings) {
    text += '\n' +
            wrap(printable(fmt::format("{}: {} {}", finding.kind, finding.message, finding.remedy)),
                 94, "  ") +
            '\n';
  }
  return text;
}

std::string recipe_text(const Model& model) {
  const std::optional<Search>& search = model.search();
  return fmt::format("{}: {}, {}", name_of(*model.options().recipe),
                     counted(model.data().networks.size(), "network"),
                     search ? fmt::format("from {} of {}", search->winners.size(),
                                          counted(search->trials, "trial"))
                            : network_text(model.options()));
}

std::vector<Row> winner_rows(const Search& search) {
  const auto shown = [](const auto& value) { return value ? fmt::format("{}", *value) : "-"; };
  std::vector<Row> rows{
      {"trial", "network", "rate", "decay", "dropout", "epochs", "steps", "frequency", "loss"}};
  for (const Winner& winner : search.winners) {
    const TrainOptions& o = winner.options;
    rows.push_back({std::to_string(winner.trial), network_text(o), figure(o.learning_rate),
                    figure(o.weight_decay), shown(o.dropout), shown(o.epochs),
                    shown(o.embedding_steps), shown(o.embedding_frequency), figure(winner.loss)});
  }
  rows.push_back({"", "these together", "", "", "", "", "", "", figure(search.loss)});
  rows.push_back(
      {"0", "the standard recipe", "", "", "", "", "", "", figure(search.standard_loss)});
  return rows;
}

std::string winners_text(const Model& model) {
  return model.search() ? '\n' + aligned(winner_rows(*model.search()), "rlrrrrrrr") : "";
}

}  // namespace saltus
