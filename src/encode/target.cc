#include "encode/target.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/fail.h"
#include "encode/sample.h"
#include "table/cells.h"
#include "table/lookup.h"

namespace saltus {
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
  RowList rows;
  for (std::size_t row = 0; row < truth.size() / width; ++row) {
    const auto cells = std::span(truth).subspan(row * width, width);
    if (std::none_of(cells.begin(), cells.end(), [](double v) { return std::isnan(v); }))
      rows.push_back(row);
  }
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
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const TargetColumn& column = target.columns[i % target.columns.size()];
    if (has_threshold(target.task)) {
      encoded[i] = truth[i] == static_cast<double>(target.positive) ? 1 : 0;
    } else if (column.scale > 0) {
      encoded[i] = static_cast<float>((truth[i] - column.centre) / column.scale);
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
  const std::size_t rows = outputs.size() / width;
  for (std::size_t row = 0; row < rows; ++row) {
    const auto out = outputs.subspan(row * width, width);
    double* values = &result.values[(first + row) * result.targets];
    double* probabilities = result.probabilities.data() + (first + row) * result.classes;
    if (target.task == Task::regression) {
      for (std::size_t t = 0; t < width; ++t)
        values[t] = target.columns[t].centre + target.columns[t].scale * out[t];
    } else if (target.task == Task::multiclass) {
      const double total = std::accumulate(out.begin(), out.end(), 0.0);
      for (std::size_t c = 0; c < width; ++c) probabilities[c] = out[c] / total;
      std::size_t likeliest = 0;  // found with no branch, as the classes cannot be predicted
      float most = out[0];
      for (std::size_t c = 1; c < width; ++c) {
        likeliest += static_cast<std::size_t>(out[c] > most) * (c - likeliest);
        most = std::max(most, out[c]);
      }
      values[0] = static_cast<double>(likeliest);
    } else {
      for (std::size_t t = 0; t < width; ++t) {
        values[t] = static_cast<int>((out[t] >= threshold) == (target.positive == 1));
        probabilities[target.task == Task::binary ? target.positive : t] = out[t];
      }
      if (target.task == Task::binary) probabilities[1 - target.positive] = 1.0 - out[0];
    }
  }
}

Predictions decode(const Target& target, std::span<const float> outputs, double threshold) {
  Predictions result = blank_predictions(target, outputs.size() / target.outputs());
  decode(target, outputs, threshold, 0, result);
  return result;
}

}  // namespace saltus
