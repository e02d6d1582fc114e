// One page: the template with a JSON document in it. The template's script draws from that.
#include <fmt/format.h>

#include "base/text.h"
#include "model/model_data.h"
#include "report/documents.h"
#include "report/model_text.h"
#include "report/page.h"

namespace saltus {
namespace {

constexpr std::size_t kMostWeightsDrawn = 300;

std::string page(const std::string& title, const std::string& conclusion, Json data) {
  data["title"] = title;
  data["conclusion"] = conclusion;
  std::string html(kPageHead);
  // With no '<' in it, no name or label can close the script or open a tag.
  for (const char c : data.dump(-1, ' ', true, Json::error_handler_t::replace)) {
    html.append(c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1));
  }
  return html.append(kPageTail);
}

std::string verdict(const Scores& scores, const char* noun) {
  const std::string rows = counted(scores.rows, noun);
  if (scores.accuracy)
    return fmt::format("The model is right {:.1f}% of the time on {}, with a log loss of {}.",
                       100 * *scores.accuracy, rows, figure(scores.log_loss));
  return fmt::format("The model is off by {} on average on {}, with an R² of {}.",
                     figure(scores.mae), rows, figure(scores.r2));
}

Json with_scores(Json data, const Model& model, const Scores& scores) {
  data["scores"] = document(scores);
  for (std::size_t c = 0; c < scores.classes.size(); ++c)
    data["scores"]["classes"][c]["curves"] = scores.classes[c].curves;
  data["scores"]["pairs"] = scores.pairs;
  data["threshold"] = model.data().target.threshold;
  data["labels"] = model.labels();
  return data;
}

// Each layer's own function, over the range of its sums.
void add_functions(Json& entries, const std::vector<LayerReport>& layers, double leaky_slope) {
  for (std::size_t l = 0; l + 1 < layers.size() && layers[l].sums; ++l) {
    std::vector<double> points;
    for (int i = 0; i <= 80; ++i)
      points.push_back(std::lerp(layers[l].sums->low, layers[l].sums->high, i / 80.0));
    entries[l]["function"] = describe(layers[l].activation, points, leaky_slope).values;
  }
}

}  // namespace

std::string to_html(const Model& model, const Scores& scores) {
  return page("Evaluation: " + quote_some(model.targets(), 3), verdict(scores, "row"),
              with_scores({}, model, scores));
}

std::string to_html(const Inspection& inspection, bool is_training_report) {
  const Model& model = inspection.model;
  const Summary& summary = model.summary();
  const Shape& shape = model.data().networks[0].shape;
  Json data = document(inspection);
  data["recipe"] = recipe_text(model);
  if (model.search()) data["winners"] = winner_rows(*model.search());
  add_functions(data["layers"], inspection.layers, shape.leaky_slope);
  if (inspection.parameters <= kMostWeightsDrawn && !shape.embedding) {
    for (const LayerWeights& layer : model.weights()) data["weights"].push_back(layer.weights);
  }
  if (const auto& surface = inspection.surface) {
    data["surface"] = {{"x", surface->x},
                       {"y", surface->y},
                       {"values", surface->values},
                       {"confidence", surface->confidence},
                       {"rows", surface->rows}};
  }
  std::string conclusion = fmt::format("A {} model of {}.", name_of(model.task()),
                                       counted(inspection.parameters, "parameter"));
  if (!summary.history.empty()) data["history"] = summary.history;
  if (summary.validated && is_training_report) {
    data = with_scores(std::move(data), model, summary.scores);
    data["findings"] = document(model)["findings"];
    conclusion = verdict(summary.scores, "held-out row");
  } else if (inspection.scores) {
    data = with_scores(std::move(data), model, *inspection.scores);
    conclusion = verdict(*inspection.scores, "row");
  }
  if (inspection.scores)
    conclusion += data["findings"].empty() ? " No faults were found." : " See the findings below.";
  return page("Model: " + quote_some(model.targets(), 3), conclusion, std::move(data));
}

std::string to_html(const Comparison& comparison) {
  Json data = document(comparison);
  for (std::size_t r = 0; r < comparison.results.size(); ++r) {
    const Contender& contender = comparison.results[r];
    data["results"][r]["histories"] = contender.histories;
    add_functions(data["results"][r]["layers"], contender.layers, *comparison.options.leaky_slope);
  }
  return page("Activations compared: " + quote_some(comparison.options.target, 3),
              comparison.recommendation, std::move(data));
}

std::string to_html(const std::vector<ActivationReport>& activations) {
  return page("Activation functions",
              "Start with relu in hidden layers, and let the task choose the output. To measure "
              "the choice on your own table, run saltus compare.",
              document(activations));
}

}  // namespace saltus
