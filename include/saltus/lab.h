// The activation lab: which activation suits a table, and what goes on inside a model.
// docs/lab.md defines each measure and finding.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "saltus/model.h"

namespace saltus {

struct Distribution {
  double mean = 0;
  double deviation = 0;
  double low = 0;  ///< The histogram's ends, which leave out the outermost 0.5% on each side.
  double high = 0;
  std::vector<double> histogram{};  ///< The share in each of its even bins.
};

/// The measures are absent without rows to take them on.
struct LayerReport {
  std::size_t inputs = 0;
  std::size_t units = 0;
  Activation activation = Activation::identity;
  std::optional<Distribution> sums{}, outputs{};  ///< Before and after the activation.
  std::optional<double> dead{}, saturated{};      ///< Shares of the units.
  std::optional<double> gradient{};               ///< The RMS of its weights' gradient.
};

struct ColumnEffect {
  std::string name{};
  double effect = 0;
};

/// The mean prediction over some rows, as one column is set to each of some values in all of them.
struct PartialDependence {
  std::string column{};
  Kind kind = Kind::number;
  std::vector<double> values{};  ///< Of a number or a date.
  Names categories{};
  Names outputs{};                           ///< The first target, or some classes.
  std::vector<std::vector<double>> means{};  ///< [outputs][values or categories]
};

/// Predictions over the plane of a model's only two columns.
struct Surface {
  static constexpr std::size_t kSide = 48;
  std::vector<double> x{}, y{};             ///< The grid's lines.
  std::vector<double> values{};             ///< [y, x]: the target, or the class's position.
  std::vector<double> confidence{};         ///< For classes, that class's probability.
  std::vector<std::vector<double>> rows{};  ///< Some rows, as x, y and target.
};

struct Inspection {
  Model model;
  std::size_t networks = 0;  ///< The layers are those of the first.
  std::size_t parameters = 0;
  Names inputs{};  ///< Of the network, such as "colour=red".
  std::vector<LayerReport> layers{};
  std::vector<Finding> findings{};
  std::optional<Scores> scores{};
  std::vector<ColumnEffect> importance{};  ///< The skill lost by shuffling each; largest first.
  std::optional<Surface> surface{};
  std::map<std::string, Names> text{};  ///< By column, all the categories and labels that it holds.
  std::vector<PartialDependence> effects{};  ///< Of the main columns.
  std::string source{};                      ///< The name of the table, if there is one.
  std::size_t rows = 0;
  Messages warnings{};  ///< About the table.
};

Inspection inspect(const Model& model);
/// Without a target in the table, there are no scores and no measures of the layers.
Inspection inspect(const Model& model, const Table& table, const PredictOptions& options = {});

/// One step of plain gradient descent on one row, at the model's learning rate.
struct BackwardPass {
  struct Layer {
    Activation activation = Activation::identity;
    std::vector<double> inputs{}, sums{}, outputs{};
    std::vector<double> derivatives{};  ///< Of each output by its sum.
    std::vector<double> errors{};       ///< The derivative of the loss by each sum.
    LayerWeights weights{}, gradients{}, changes{};
  };

  Loss kind = Loss::squared;
  bool is_smoothed = false;       ///< Whether the loss smooths the labels.
  std::vector<double> targets{};  ///< For each output, scaled as it is.
  double loss = 0;
  double learning_rate = 0;
  std::vector<Layer> layers{};
};

/// For one network without embeddings, and a row that has its target. `row` counts from 0.
BackwardPass backpropagate(const Model& model, const Table& table, std::size_t row);

struct Explanation {
  struct Cell {
    std::string column{};
    std::string value{};
    double effect = 0;  ///< How far it moved the output from `typical`.
  };
  struct Step {
    Activation activation = Activation::identity;
    std::vector<double> sums{}, outputs{};
  };

  std::size_t row = 0;
  std::vector<Cell> cells{};
  Names inputs{};
  std::vector<double> scaled{};  ///< One for each of `inputs`.
  std::vector<Step> layers{};    ///< Only for one small network.
  std::string output_name{};     ///< The target, or the probability that decides.
  double output = 0;
  double typical = 0;  ///< The output for a row of training averages.
  std::optional<double> threshold{};
  std::string decision{};                  ///< The label; empty for a regression.
  std::optional<BackwardPass> backward{};  ///< The caller may add it, for the reports to show.
};

/// `row` counts from 0, and `target` chooses among several.
Explanation explain(const Model& model, const Table& table, std::size_t row, std::size_t target = 0,
                    const PredictOptions& options = {});

struct CompareOptions {
  int seeds = 3;
  int sample = 4000;  ///< The most rows to use; 0 is all.
};

/// The figures are means over the seeds.
struct Contender {
  Activation activation = Activation::identity;
  double learning_rate = 0;
  std::optional<double> loss{};  ///< On the validation rows; absent if every rate diverged.
  double spread = 0;             ///< The loss's standard deviation over the seeds.
  double score = 0;              ///< Accuracy, or R².
  double epochs = 0;             ///< To come within 2% of the best loss.
  double seconds = 0;
  double dead = 0;
  double saturated = 0;
  double gradient = 0;  ///< In the first layer, at the first step.
  bool ties_with_best = false;
  std::vector<std::vector<EpochReport>> histories{};  ///< One for each seed.
  std::vector<LayerReport> layers{};                  ///< From the first seed.
};

struct Comparison {
  TrainOptions options{};  ///< What all the runs shared.
  std::size_t rows = 0;
  std::size_t table_rows = 0;
  int seeds = 0;
  bool validated = false;            ///< If not, the losses are on the training rows.
  std::vector<Contender> results{};  ///< Best first.
  std::string recommendation{};
  std::string command{};  ///< To train the winner; the command line fills it in.
  Messages warnings{};
};

/// Trains the same network with each of `options.activation`, or with six common ones.
Comparison compare(const Table& table, const TrainOptions& options,
                   const CompareOptions& contest = {});

struct ActivationReport {
  Activation activation = Activation::identity;
  std::string formula{}, derivative{}, range{};
  std::string flat{};  ///< Where it saturates or dies.
  std::string use{};
  bool suits_hidden = false;
  bool suits_output = false;
  std::vector<double> points{}, values{}, slopes{};
  bool is_grid = false;
};

/// Softmax takes the points as one vector. With no points, it gives an even grid from -6 to 6.
ActivationReport describe(Activation activation, const std::vector<double>& points = {},
                          double leaky_slope = kLeakySlope);
/// The same for each of the named activations, or for all if none is named.
std::vector<ActivationReport> describe_activations(Names names,
                                                   const std::vector<double>& points = {},
                                                   double leaky_slope = kLeakySlope);

}  // namespace saltus
