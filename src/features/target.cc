#include "features/target.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fail.h"
#include "features/sample.h"
#include "table/cells.h"
#include "table/lookup.h"

namespace saltus {
namespace {

// Makes the outputs sum to 1 in double too, and returns the likeliest class.
int decode_classes(std::span<const float> outputs, const std::vector<double>& weights,
                   double* probabilities) {
  double total = 0;
  int likeliest = 0;  // found with no branch, as the classes cannot be predicted
  float most = outputs[0];
  for (int c = 0; c < std::ssize(outputs); ++c) {
    total += outputs[c];
    likeliest += static_cast<int>(outputs[c] > most) * (c - likeliest);
    most = std::max(most, outputs[c]);
  }
  for (std::size_t c = 0; c < outputs.size(); ++c) probabilities[c] = outputs[c] / total;
  if (weights.empty()) return likeliest;
  for (int c = 0; c < std::ssize(outputs); ++c) {
    if (outputs[c] * weights[c] > outputs[likeliest] * weights[likeliest]) likeliest = c;
  }
  return likeliest;
}

}  // namespace

Labels read_labels(const Target& target, Binding& binding) {
  const std::size_t width = target.columns.size();
  const Table& table = binding.table();
  Labels labels(table.rows * width);
  for (std::size_t t = 0; t < width; ++t) {
    const Column& column = binding.column(target.columns[t].column);
    const auto known = binding.match(column, target.columns[t].labels);
    for (std::size_t row = 0; row < table.rows; ++row) {
      double& cell = labels[row * width + t];
      if (target.has_classes()) {
        const std::int32_t code = column.codes[row] < 0 ? kMissingCode : known[column.codes[row]];
        cell = code == kMissingCode ? NAN : code < 0 ? kUnknownLabel : code;
      } else if (cell = column.numbers[row]; std::isinf(cell)) {
        fail_on_infinity(table, column, row);
      } else if (std::ranges::count(target.columns[t].placeholders, cell) > 0) {
        cell = NAN;
      }
    }
  }
  return labels;
}

RowList labelled_rows(const Target& target, const Labels& labels) {
  const std::size_t width = target.columns.size();
  RowList rows = all_rows(labels.size() / width);
  const auto is_missing = [](double value) { return std::isnan(value); };
  if (std::ranges::none_of(labels, is_missing)) return rows;
  std::erase_if(rows, [&](std::size_t row) {
    return std::ranges::all_of(std::span(labels).subspan(row * width, width), is_missing);
  });
  return rows;
}

double exposure_at(const Table& table, const Column& column, std::size_t row) {
  const double exposure = column.numbers[row];
  if (exposure >= 0 && !std::isinf(exposure)) return exposure;
  fail("{}: the exposure in column {} is {}. Each row needs an exposure of 0 or more.",
       place_of(table, row), quote(column.name),
       std::isnan(exposure) ? "missing" : fmt::format("{}", exposure));
}

std::vector<double> read_exposures(Binding& binding, RowSpan rows) {
  const auto index = binding.schema().exposure();
  if (!index) return {};
  const Column& column = binding.column(*index);
  std::vector<double> exposures(binding.table().rows);
  for (const std::uint32_t row : rows) exposures[row] = exposure_at(binding.table(), column, row);
  return exposures;
}

Labels rates_of(Labels labels, std::span<const double> exposures) {
  for (std::size_t i = 0; i < labels.size() && !exposures.empty(); ++i) {
    const double exposure = exposures[i / (labels.size() / exposures.size())];
    labels[i] = exposure > 0 ? labels[i] / exposure : NAN;
  }
  return labels;
}

void fit_target_scale(Target& target, const Labels& labels, RowSpan rows, Loss loss) {
  for (std::size_t t = 0; t < target.columns.size(); ++t) {
    std::vector<double> values(rows.size());
    for (std::size_t r = 0; r < rows.size(); ++r)
      values[r] = labels[rows[r] * target.columns.size() + t];
    std::erase_if(values, [](double value) { return std::isnan(value); });
    const Moments moments = moments_of(values);
    target.columns[t].centre = has_log_link(loss) ? 0 : moments.mean;
    target.columns[t].scale = has_log_link(loss) ? moments.mean : moments.deviation;
  }
}

std::vector<float> encode_labels(const Target& target, const Labels& labels) {
  std::vector<float> encoded(labels.size());
  const std::size_t width = target.columns.size();
  for (std::size_t t = 0; t < width; ++t) {
    const TargetColumn& column = target.columns[t];
    for (std::size_t i = t; i < labels.size(); i += width) {
      if (std::isnan(labels[i])) {
        encoded[i] = NAN;
      } else if (has_threshold(target.task)) {
        encoded[i] = static_cast<float>(labels[i] == static_cast<double>(target.positive));
      } else if (column.scale > 0) {
        encoded[i] = static_cast<float>((labels[i] - column.centre) / column.scale);
      }
    }
  }
  return encoded;
}

Predictions blank_predictions(const Target& target, std::size_t rows) {
  Predictions result{rows, target.columns.size(), target.classes()};
  for (const TargetColumn& column : target.columns) result.labels.push_back(column.labels);
  result.values.resize(rows * result.targets);
  result.probabilities.resize(rows * result.classes);
  return result;
}

void decode(const Target& target, std::span<const float> outputs, std::span<const double> exposures,
            double threshold, std::size_t first, Predictions& result) {
  const std::size_t width = target.outputs();
  double* values = result.values.data() + first * result.targets;
  double* probabilities = result.probabilities.data() + first * result.classes;
  if (target.task == Task::regression) {
    for (std::size_t t = 0; t < width; ++t) {
      const TargetColumn& column = target.columns[t];
      for (std::size_t i = t; i < outputs.size(); i += width)
        values[i] =
            std::max(column.centre + column.scale * outputs[i], column.floor.value_or(-INFINITY));
    }
    for (std::size_t i = 0; i < exposures.size() * width; ++i) values[i] *= exposures[i / width];
  } else if (target.task == Task::multiclass) {
    for (std::size_t i = 0; i < outputs.size(); i += width)
      *values++ =
          decode_classes(outputs.subspan(i, width), target.decision_weights, probabilities + i);
  } else {
    const std::size_t positive = target.positive;
    for (std::size_t i = 0; i < outputs.size(); ++i)
      values[i] = static_cast<int>((outputs[i] >= threshold) == (positive == 1));
    if (target.task == Task::multilabel) std::ranges::copy(outputs, probabilities);
    for (std::size_t i = 0; i < outputs.size() && target.task == Task::binary; ++i) {
      probabilities[2 * i + positive] = outputs[i];
      probabilities[2 * i + 1 - positive] = 1.0 - outputs[i];
    }
  }
}

Predictions decode(const Target& target, std::span<const float> outputs,
                   std::span<const double> exposures) {
  Predictions result = blank_predictions(target, outputs.size() / target.outputs());
  decode(target, outputs, exposures, target.threshold, 0, result);
  return result;
}

void Target::lower(Program& program, op::Value outputs, std::optional<op::Value> exposure) const {
  if (task == Task::regression) {
    op::Unscale unscale{outputs, {}, {}, {}, exposure};
    for (const TargetColumn& column : columns) {
      unscale.centres.push_back(column.centre);
      unscale.scales.push_back(column.scale);
      unscale.floors.push_back(column.floor.value_or(std::numeric_limits<double>::lowest()));
    }
    program.prediction = program.add(unscale, columns.size());
    return;
  }
  program.prediction =
      task == Task::multiclass
          ? program.add(op::ArgMax{outputs, decision_weights})
          : program.add(op::Threshold{outputs, threshold, positive}, columns.size());
  program.probabilities =
      task == Task::binary ? program.add(op::BothClasses{outputs, positive}, 2) : outputs;
}

}  // namespace saltus
