// One page: the template with a JSON document in it. The template's script draws from that.
#include <fmt/format.h>

#include <map>

#include "base/clock.h"
#include "base/text.h"
#include "features/sample.h"
#include "model/model_data.h"
#include "report/documents.h"
#include "report/model_text.h"
#include "report/page.h"
#include "table/dates.h"

namespace saltus {
namespace {

constexpr std::size_t kMostWeightsDrawn = 300;

std::string page(const std::string& title, const std::string& conclusion, Json data) {
  data["title"] = title;
  data["conclusion"] = conclusion;
  data["date"] = date_text(wall_clock()).substr(0, 10);
  std::string html(kPageHead);
  // With no '<' in it, no name or label can close the script or open a tag.
  for (const char c : data.dump(-1, ' ', true, Json::error_handler_t::replace)) {
    html.append(c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1));
  }
  return html.append(kPageTail);
}

// A page holds no row's own numbers. Points become the cells of a grid, as [x, y, group, count],
// where any third number of a point is its group.
template <class Points>
Json binned(const Points& points) {
  std::array<double, 2> steps{};
  for (std::size_t axis = 0; axis < 2 && !points.empty(); ++axis) {
    const auto [low, high] =
        std::ranges::minmax(points, {}, [&](const auto& point) { return point[axis]; });
    const double width = high[axis] > low[axis] ? high[axis] - low[axis] : 1;
    steps[axis] =
        rounding_step(width, 2) * std::round(std::max(width / rounding_step(width, 2) / 30, 1.0));
  }
  std::map<std::array<double, 3>, std::size_t> counts;
  for (const auto& point : points) {
    const auto middle = [&](std::size_t axis) {
      return (std::floor(point[axis] / steps[axis]) + 0.5) * steps[axis];
    };
    if (std::isfinite(point[0] + point[1]))
      ++counts[{middle(0), middle(1), point.size() > 2 ? point.back() : 0}];
  }
  Json cells = Json::array();
  for (const auto& [cell, count] : counts) cells.push_back({cell[0], cell[1], cell[2], count});
  return cells;
}

std::string verdict(const Scores& scores, const char* noun) {
  const std::string rows = counted(scores.rows, noun);
  if (scores.accuracy) {
    return fmt::format(
        "The model is right {:.1f}% of the time on {}, where always giving the commonest answer is "
        "right {:.1f}% of the time.",
        100 * *scores.accuracy, rows, 100 * *scores.constant_accuracy);
  }
  return fmt::format(
      "The model is off by {} on average on {}. Its root mean squared error is {}, where always "
      "guessing the mean gives {}.",
      figure(scores.mae), rows, figure(scores.rmse), figure(scores.constant_rmse));
}

// The folder is left out, as the page may be passed on.
std::string file_name(const std::string& source) {
  return std::filesystem::path(source).filename().string();
}

Json with_scores(Json data, const Model& model, const Scores& scores) {
  data["scores"] = document(scores);
  for (std::size_t c = 0; c < scores.classes.size(); ++c)
    data["scores"]["classes"][c]["curves"] = scores.classes[c].curves;
  data["scores"]["pairs"] = binned(scores.pairs);
  data["baseline"] = {{"accuracy", scores.constant_accuracy},
                      {"log_loss", scores.constant_log_loss},
                      {"auc", 0.5},
                      {"rmse", scores.constant_rmse},
                      {"r2", 0}};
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

std::string to_html(const Model& model, const Scores& scores, const std::string& source) {
  return page(
      "Evaluation: " + quote_some(model.targets(), 3), verdict(scores, "row"),
      with_scores({{"file", file_name(source)}, {"warnings", scores.warnings}}, model, scores));
}

std::string to_html(const Inspection& inspection, bool is_training_report) {
  const Model& model = inspection.model;
  const Summary& summary = model.summary();
  const Shape& shape = model.data().networks[0].shape;
  Json data = document(inspection);
  data.erase("text");
  data["recipe"] = recipe_text(model);
  data["file"] = file_name(inspection.source);
  if (is_training_report) {
    data["warnings"] = summary.warnings;
    for (const ColumnReport& column : summary.ignored)
      data["warnings"].push_back(
          fmt::format("column {} is ignored: {}.", quote(column.name), column.detail.c_str()));
  }
  if (model.search()) data["winners"] = winner_rows(*model.search());
  add_functions(data["layers"], inspection.layers, shape.leaky_slope);
  if (inspection.parameters <= kMostWeightsDrawn && !shape.embedding) {
    for (const LayerWeights& layer : model.weights()) data["weights"].push_back(layer.weights);
  }
  if (const auto& surface = inspection.surface) {
    auto rows = surface->rows;
    for (std::vector<double>& row : rows)
      row[2] = surface->confidence.empty() || std::isnan(row[2]) ? 0 : row[2];
    data["surface"] = {{"x", surface->x},
                       {"y", surface->y},
                       {"values", surface->values},
                       {"confidence", surface->confidence},
                       {"rows", binned(rows)}};
  }
  std::string conclusion = fmt::format("A {} model of {}.", name_of(model.task()),
                                       counted(inspection.parameters, "parameter"));
  if (!summary.history.empty())
    data.update({{"history", summary.history}, {"kept_epoch", summary.best_epoch}});
  if (summary.validated && is_training_report) {
    data = with_scores(std::move(data), model, summary.scores);
    const Json training = document(model);
    data.update({{"findings", training["findings"]}, {"baseline", training["baseline"]}});
    conclusion = verdict(summary.scores, "held-out row");
  } else if (inspection.scores) {
    data = with_scores(std::move(data), model, *inspection.scores);
    conclusion = verdict(*inspection.scores, "row");
  }
  if (inspection.rows > 0)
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
