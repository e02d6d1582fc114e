#include "encode/target.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "encode/sample.h"
#include "table/cells.h"
#include "table/lookup.h"

namespace saltus {
namespace {

// Makes the outputs sum to 1 in double too, and returns the likeliest class.
int decode_classes(std::span<const float> outputs, double* probabilities) {
  double total = 0;
  int likeliest = 0;  // found with no branch, as the classes cannot be predicted
  float most = outputs[0];
  for (int c = 0; c < std::ssize(outputs); ++c) {
    total += outputs[c];
    likeliest += static_cast<int>(outputs[c] > most) * (c - likeliest);
    most = std::max(most, outputs[c]);
  }
  for (std::size_t c = 0; c < outputs.size(); ++c) probabilities[c] = outputs[c] / total;
  return likeliest;
}

}  // namespace

Truth read_truth(const Target& target, Binding& binding) {
  const std::size_t width = target.columns.size();
  const Table& table = binding.table();
  Truth truth(table.rows * width);
  for (std::size_t t = 0; t < width; ++t) {
    const Column& column = binding.column(target.columns[t].column);
    const auto known = match_categories(column.categories, target.columns[t].labels);
    for (std::size_t row = 0; row < table.rows; ++row) {
      double& cell = truth[row * width + t];
      if (target.has_classes()) {
        cell = column.codes[row] < 0 ? NAN : static_cast<double>(known[column.codes[row]]);
      } else if (cell = column.numbers[row]; std::isinf(cell)) {
        fail_on_infinity(table, column, row);
      }
    }
  }
  return truth;
}

RowList rows_with_truth(const Target& target, const Truth& truth) {
  const std::size_t width = target.columns.size();
  RowList rows = all_rows(truth.size() / width);
  const auto is_missing = [](double value) { return std::isnan(value); };
  if (std::ranges::none_of(truth, is_missing)) return rows;
  std::erase_if(rows, [&](std::size_t row) {
    return std::ranges::any_of(std::span(truth).subspan(row * width, width), is_missing);
  });
  return rows;
}

void fit_target_scale(Target& target, const Truth& truth, RowSpan rows,
                      const TrainOptions& options) {
  if (target.has_classes() || options.output_activation || options.scaling == Scaling::none) return;
  std::vector<double> values(rows.size());
  for (std::size_t t = 0; t < target.columns.size(); ++t) {
    for (std::size_t r = 0; r < rows.size(); ++r)
      values[r] = truth[rows[r] * target.columns.size() + t];
    const Moments moments = moments_of(values);
    const bool is_count = options.loss == Loss::poisson;  // must stay positive
    target.columns[t].centre = is_count ? 0 : moments.mean;
    target.columns[t].scale = is_count ? moments.mean : moments.deviation;
  }
}

std::vector<float> encode_truth(const Target& target, const Truth& truth) {
  std::vector<float> encoded(truth.size());
  const std::size_t width = target.columns.size();
  for (std::size_t t = 0; t < width; ++t) {
    const TargetColumn& column = target.columns[t];
    for (std::size_t i = t; i < truth.size(); i += width) {
      if (has_threshold(target.task)) {
        encoded[i] = static_cast<float>(truth[i] == static_cast<double>(target.positive));
      } else if (column.scale > 0) {
        encoded[i] = static_cast<float>((truth[i] - column.centre) / column.scale);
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

void decode(const Target& target, std::span<const float> outputs, double threshold,
            std::size_t first, Predictions& result) {
  const std::size_t width = target.outputs();
  double* values = result.values.data() + first * result.targets;
  double* probabilities = result.probabilities.data() + first * result.classes;
  if (target.task == Task::regression) {
    for (std::size_t t = 0; t < width; ++t) {
      for (std::size_t i = t; i < outputs.size(); i += width)
        values[i] = target.columns[t].centre + target.columns[t].scale * outputs[i];
    }
  } else if (target.task == Task::multiclass) {
    for (std::size_t i = 0; i < outputs.size(); i += width)
      *values++ = decode_classes(outputs.subspan(i, width), probabilities + i);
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

Predictions decode(const Target& target, std::span<const float> outputs, double threshold) {
  Predictions result = blank_predictions(target, outputs.size() / target.outputs());
  decode(target, outputs, threshold, 0, result);
  return result;
}

}  // namespace saltus
