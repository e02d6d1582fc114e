#include "model/scorer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/fail.h"

namespace saltus {
namespace {

constexpr std::size_t kMostRanked = 32;  // AUC keeps four bytes for each row and class
constexpr std::size_t kMostConfused = 100;

// A float of 0 or more sorts as its bits do, so a radix sort serves, at a fifth of std::sort's
// cost.
void sort_probabilities(std::vector<float>& values) {
  constexpr int kDigitBits = 11;
  if (std::is_sorted(values.begin(), values.end())) return;  // as a constant guess's are
  std::vector<float> moved(values.size());
  for (int shift = 0; shift < 31; shift += kDigitBits) {
    const auto digit = [shift](float value) {
      return std::bit_cast<std::uint32_t>(value + 0) >> shift & ((1 << kDigitBits) - 1);
    };
    std::array<std::size_t, 1 << kDigitBits> starts{};
    for (const float value : values) ++starts[digit(value)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
    for (const float value : values) moved[starts[digit(value)]++] = value;
    values.swap(moved);
  }
}

// The chance that one of `own` ranks above one of `others`, with ties as halves. Both are sorted.
double area_under_roc(const std::vector<float>& own, const std::vector<float>& others) {
  double wins = 0;
  auto below = others.begin();
  auto through = others.begin();
  for (const float probability : own) {
    while (below != others.end() && *below < probability) ++below;
    while (through != others.end() && *through <= probability) ++through;
    wins += static_cast<double>((below - others.begin()) + (through - others.begin())) / 2;
  }
  return wins / static_cast<double>(own.size()) / static_cast<double>(others.size());
}

// Calls `visit(threshold, hits, false alarms)` at each threshold that flags one of `own`.
template <class Visit>
void for_each_threshold(const std::vector<float>& own, const std::vector<float>& others,
                        const Visit& visit) {
  auto wrong = others.begin();
  for (auto hit = own.begin(); hit != own.end(); ++hit) {
    if (hit != own.begin() && *hit == hit[-1]) continue;
    while (wrong != others.end() && *wrong < *hit) ++wrong;
    visit(*hit, static_cast<double>(own.end() - hit), static_cast<double>(others.end() - wrong));
  }
}

void find_best_threshold(const std::vector<float>& own, const std::vector<float>& others,
                         Scores& scores) {
  for_each_threshold(own, others, [&](double threshold, double hits, double alarms) {
    const double f1 = 2 * hits / (hits + alarms + static_cast<double>(own.size()));
    if (f1 > scores.best_f1.value_or(0))
      std::tie(scores.best_f1, scores.best_threshold) = std::tie(f1, threshold);
  });
}

Costs costs_of(const std::vector<float>& own, const std::vector<float>& others,
               const ClassScores& positive, std::span<const double> prices) {
  const auto cost = [&](double hits, double alarms) {
    return prices[0] * alarms + prices[1] * (static_cast<double>(own.size()) - hits);
  };
  const auto certain = [](const std::vector<float>& side) {
    return static_cast<double>(std::ranges::count(side, 1.0F));
  };
  Costs costs{cost(static_cast<double>(positive.correct),
                   static_cast<double>(positive.predicted - positive.correct)),
              cost(certain(own), certain(others)), 1};
  for_each_threshold(own, others, [&](double threshold, double hits, double alarms) {
    if (cost(hits, alarms) < costs.least) costs = {costs.now, cost(hits, alarms), threshold};
  });
  return costs;
}

Curves curves_of(const std::vector<float>& own, const std::vector<float>& others) {
  const auto from = [](const std::vector<float>& sorted, double threshold) {
    return std::span(std::lower_bound(sorted.begin(), sorted.end(), threshold), sorted.end());
  };
  Curves curves{.roc = {{0, 0}, {1, 1}}};
  for (std::size_t step = 0; step <= 100; ++step) {
    curves.hits.push_back(from(own, static_cast<double>(step) / 100).size());
    curves.false_alarms.push_back(from(others, static_cast<double>(step) / 100).size());
    for (const float cut :
         {own[step * (own.size() - 1) / 100], others[step * (others.size() - 1) / 100]}) {
      curves.roc.push_back(
          {static_cast<double>(from(others, cut).size()) / static_cast<double>(others.size()),
           static_cast<double>(from(own, cut).size()) / static_cast<double>(own.size())});
    }
  }
  std::sort(curves.roc.begin(), curves.roc.end());
  std::array<std::array<double, 3>, 10> tenths{};  // rows, their summed probability, own rows
  for (const std::vector<float>* side : {&own, &others}) {
    for (const float probability : *side) {
      auto& tenth = tenths[probability >= 0.9F ? 9
                           : probability > 0   ? static_cast<std::size_t>(probability * 10)
                                               : 0];
      tenth = {tenth[0] + 1, tenth[1] + probability, tenth[2] + (side == &own ? 1 : 0)};
    }
  }
  for (const auto& [rows, total, hits] : tenths) {
    if (rows > 0) curves.calibration.push_back({total / rows, hits / rows});
  }
  return curves;
}

}  // namespace

Scorer::Scorer(const ModelData& model) : model_(model), errors_(model.target.columns.size()) {
  const auto& [schema, target] = std::tie(model.schema, model.target);
  const bool is_multilabel = target.task == Task::multilabel;
  for (std::size_t c = 0; c < target.classes(); ++c) {
    scores_.classes.push_back({is_multilabel ? schema.columns[target.columns[c].column].name
                                             : target.columns[0].labels[c]});
  }
  if (target.classes() <= kMostRanked) rankings_.resize(target.classes());
  if (!is_multilabel && target.classes() <= kMostConfused) {
    scores_.confusion.assign(target.classes(), std::vector<std::size_t>(target.classes()));
  }
}

void Scorer::add_number(std::size_t target, double predicted, double actual) {
  constexpr std::size_t kMostPairs = 600;
  if (target == 0 && scores_.pairs.size() < kMostPairs) {
    scores_.pairs.push_back({actual, predicted});
  } else if (const std::size_t place = random_.below(scores_.rows);
             target == 0 && place < kMostPairs) {
    scores_.pairs[place] = {actual, predicted};  // so that each row is equally likely to be there
  }
  Errors& errors = errors_[target];
  errors.squared += (predicted - actual) * (predicted - actual);
  errors.absolute += std::abs(predicted - actual);
  errors.predicted += predicted;
  const double shift = actual - errors.mean;
  errors.mean += shift / errors.rows;
  errors.spread += shift * (actual - errors.mean);
}

void Scorer::add_class(const double* probabilities, std::size_t predicted, double actual) {
  ++scores_.classes[predicted].predicted;
  errors_[0].predicted += probabilities[target_.positive];
  for (std::size_t c = 0; c < rankings_.size(); ++c) {
    if (target_.task == Task::binary && c != target_.positive) continue;
    rankings_[c].add(probabilities[c], static_cast<double>(c) == actual);
  }
  if (actual == kUnknownLabel) {
    ++unknown_labels_;
    log_loss_.add(0);
    return;
  }
  const auto label = static_cast<std::size_t>(actual);
  log_loss_.add(probabilities[label]);
  ++scores_.classes[label].rows;
  if (!scores_.confusion.empty()) ++scores_.confusion[label][predicted];
  correct_ += static_cast<std::size_t>(label == predicted);
  scores_.classes[label].correct += static_cast<std::size_t>(label == predicted);
}

void Scorer::add_flag(std::size_t target, double probability, double predicted, double actual) {
  ClassScores& counts = scores_.classes[target];
  counts.rows += actual == 1 ? 1 : 0;
  counts.predicted += predicted == 1 ? 1 : 0;
  counts.correct += actual == 1 && predicted == 1 ? 1 : 0;
  correct_ += actual == predicted ? 1 : 0;
  unknown_labels_ += actual == kUnknownLabel ? 1 : 0;
  log_loss_.add(actual == kUnknownLabel ? 0 : actual == 1 ? probability : 1 - probability);
  if (!rankings_.empty()) rankings_[target].add(probability, actual == 1);
}

void Scorer::add_own_loss(const Predictions& predictions, const Dataset& all) {
  const RowList rows = known_rows(model_, all.labels);
  if (rows.empty()) return;
  const std::size_t width = target_.outputs();
  std::vector<float> outputs;
  for (const std::size_t row : rows) {
    const double exposure =
        all.exposures.empty() || all.exposures[row] == 0 ? 1 : all.exposures[row];
    for (std::size_t t = 0; t < width; ++t) {
      const std::size_t place =
          row * predictions.classes + (target_.task == Task::binary ? target_.positive : t);
      const TargetColumn& column = target_.columns[target_.has_classes() ? 0 : t];
      outputs.push_back(static_cast<float>(
          target_.has_classes() ? predictions.probabilities[place]
          : column.scale > 0 ? (predictions.value(row, t) / exposure - column.centre) / column.scale
                             : 0));
    }
    weight_ += all.weights.empty() ? 1 : all.weights[row];
  }
  const Dataset known = all.targets_of(rows);
  own_loss_ += total_loss(model_, known, std::move(outputs));
  constant_loss_ +=
      total_loss(model_, known, take_rows(model_.record.constant, width, RowList(rows.size(), 0)));
}

// A lone target's loss is given in its own units.
void Scorer::finish_own_loss() {
  const Loss loss = model_.settings.loss;
  const double scale = target_.columns.size() == 1 ? target_.columns[0].scale : 1;
  const double unit = target_.has_classes()   ? 1
                      : loss == Loss::poisson ? 2 * scale
                      : loss == Loss::gamma   ? 2
                      : loss == Loss::tweedie
                          ? 2 * std::pow(scale, 2 - model_.settings.tweedie_power)
                      : loss == Loss::squared || loss == Loss::huber ? scale * scale
                                                                     : scale;
  scores_.loss = unit * own_loss_ / weight_;
  if (constant_loss_ > 0) scores_.skill = 1 - own_loss_ / constant_loss_;
}

void Scorer::add(const Predictions& predictions, const Dataset& known) {
  if (!model_.record.constant.empty()) add_own_loss(predictions, known);
  const Labels& labels = known.labels;
  const RowList rows = labelled_rows(target_, labels);
  unlabelled_ += predictions.rows - rows.size();
  for (const std::size_t row : rows) {
    ++scores_.rows;
    const double* probabilities = predictions.probabilities.data() + row * predictions.classes;
    for (std::size_t t = 0, i = row * predictions.targets; t < predictions.targets; ++t, ++i) {
      if (std::isnan(labels[i])) continue;
      ++errors_[t].rows;
      if (target_.task == Task::regression) {
        add_number(t, predictions.values[i], labels[i]);
      } else if (target_.task == Task::multilabel) {
        add_flag(t, probabilities[t], predictions.values[i], labels[i]);
      } else {
        add_class(probabilities, static_cast<std::size_t>(predictions.values[i]), labels[i]);
      }
    }
  }
}

double Scorer::cell_count() const {
  return std::transform_reduce(errors_.begin(), errors_.end(), 0.0, std::plus(),
                               std::mem_fn(&Errors::rows));
}

void Scorer::finish_numbers() {
  const auto targets = static_cast<double>(errors_.size());
  const double cells = cell_count();
  double squared = 0;
  double absolute = 0;
  double r2 = 0;
  double spread = 0;
  for (const Errors& errors : errors_) {
    spread += errors.spread;
    squared += errors.squared;
    absolute += errors.absolute;
    r2 += errors.spread > 0 ? 1 - errors.squared / errors.spread : NAN;
  }
  scores_.rmse = std::sqrt(squared / cells);
  scores_.mae = absolute / cells;
  scores_.constant_rmse = std::sqrt(spread / cells);
  if (targets == 1)
    std::tie(scores_.mean_actual, scores_.mean_predicted) =
        std::pair(errors_[0].mean, errors_[0].predicted / cells);
  if (!std::isnan(r2)) scores_.skill = scores_.r2 = r2 / targets;
}

void Scorer::finish_classes() {
  const double cells = cell_count();
  scores_.accuracy = static_cast<double>(correct_) / cells;
  scores_.log_loss = log_loss_.total() / cells;
  double constant_hits = 0;  // of always giving the commonest
  LogLoss constant;          // of always giving each class its share of these rows
  for (std::size_t c = 0; c < scores_.classes.size(); ++c) {
    const bool is_flag = target_.task == Task::multilabel;
    const auto own = static_cast<double>(scores_.classes[c].rows);
    const double rows = errors_[is_flag ? c : 0].rows;
    constant_hits =
        is_flag ? constant_hits + std::max(own, rows - own) : std::max(constant_hits, own);
    if (rows > 0) constant.add(own / rows, own);
    if (rows > 0 && is_flag) constant.add(1 - own / rows, rows - own);
  }
  const double entropy = constant.total() / cells;
  std::tie(scores_.constant_accuracy, scores_.constant_log_loss) =
      std::pair(constant_hits / cells, entropy);
  if (target_.task == Task::binary) {
    scores_.mean_actual = static_cast<double>(scores_.classes[target_.positive].rows) / cells;
    scores_.mean_predicted = errors_[0].predicted / cells;
  }
  if (entropy > 0) scores_.skill = 1 - *scores_.log_loss / entropy;
  double areas = 0;
  double ranked = 0;
  for (Ranking& ranking : rankings_) {
    sort_probabilities(ranking.own);
    sort_probabilities(ranking.others);
    if (ranking.own.empty() || ranking.others.empty()) continue;
    areas += area_under_roc(ranking.own, ranking.others);
    ++ranked;
    scores_.classes[&ranking - rankings_.data()].curves = curves_of(ranking.own, ranking.others);
    if (target_.task == Task::binary) find_best_threshold(ranking.own, ranking.others, scores_);
  }
  if (ranked > 0) scores_.auc = areas / ranked;
}

Scores Scorer::finish(std::span<const double> costs) {
  if (scores_.rows == 0) fail("there is no row with a target to score.");
  if (target_.has_classes()) {
    finish_classes();
  } else {
    finish_numbers();
  }
  if (weight_ > 0) finish_own_loss();
  if (const std::size_t positive = target_.positive; !costs.empty())
    scores_.costs = costs_of(rankings_[positive].own, rankings_[positive].others,
                             scores_.classes[positive], costs);
  if (unlabelled_ > 0) {
    scores_.warnings.push_back(
        fmt::format("left out {} with a missing target.", counted(unlabelled_, "row")));
  }
  if (unknown_labels_ > 0) {
    scores_.warnings.push_back(fmt::format("counted {} that training never saw as wrong.",
                                           counted(unknown_labels_, "label")));
  }
  return scores_;
}

}  // namespace saltus
