#include "features/ridge.h"

namespace saltus {
namespace {

constexpr float kPenalty = 1;
constexpr int kIterations = 14;

// to += a × b
void add_product(Lanes& to, const Lanes a, const Lanes b) {
  for (std::size_t l = 0; l < to.size(); ++l) to[l] += a[l] * b[l];
}

Lanes all(float value) {
  Lanes lanes;
  lanes.fill(value);
  return lanes;
}

Lanes ratio(Lanes a, const Lanes& b) {
  for (std::size_t l = 0; l < a.size(); ++l) a[l] = b[l] > 1e-12F ? a[l] / b[l] : 0;
  return a;
}

Lanes product(const Lanes& a, const Lanes& b) {
  Lanes result{};
  add_product(result, a, b);
  return result;
}

Lanes dot(const std::vector<Lanes>& a, const std::vector<Lanes>& b) {
  Lanes total{};
  for (std::size_t i = 0; i < a.size(); ++i) add_product(total, a[i], b[i]);
  return total;
}

std::vector<Lanes> scaled(const TermMatrix& matrix, std::vector<Lanes> values) {
  for (std::size_t c = 0; c < values.size(); ++c)
    values[c] = product(values[c], all(matrix.column_scales[c]));
  return values;
}

// The matrix's transpose times the vector whose entry r is `entry(r)`.
template <class Entry>
std::vector<Lanes> transposed_times(const TermMatrix& matrix, const Entry& entry) {
  std::vector<Lanes> result(matrix.column_scales.size());
  for (std::size_t r = 0; r < matrix.row_scales.size(); ++r) {
    const Lanes value = product(entry(r), all(matrix.row_scales[r]));
    for (std::size_t i = matrix.starts[r]; i < matrix.starts[r + 1]; ++i)
      add_product(result[matrix.columns[i]], value, all(1));
  }
  return scaled(matrix, std::move(result));
}

}  // namespace

Lanes TermMatrix::times(std::size_t r, const std::vector<Lanes>& scaled) const {
  Lanes total{};
  for (std::size_t i = starts[r]; i < starts[r + 1]; ++i)
    add_product(total, scaled[columns[i]], all(1));
  return product(total, all(row_scales[r]));
}

std::vector<Lanes> solve_ridge(const TermMatrix& matrix, const std::vector<Lanes>& counts,
                               const std::vector<Lanes>& sums) {
  std::vector<Lanes> residual = transposed_times(matrix, [&](std::size_t r) { return sums[r]; });
  std::vector<Lanes> direction = residual;
  std::vector<Lanes> weights(residual.size());
  Lanes size = dot(residual, residual);
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    const std::vector<Lanes> probe = scaled(matrix, direction);
    std::vector<Lanes> image = transposed_times(
        matrix, [&](std::size_t r) { return product(matrix.times(r, probe), counts[r]); });
    for (std::size_t c = 0; c < image.size(); ++c)
      add_product(image[c], direction[c], all(kPenalty));
    const Lanes step = ratio(size, dot(direction, image));
    for (std::size_t c = 0; c < image.size(); ++c) {
      add_product(weights[c], step, direction[c]);
      add_product(residual[c], product(step, all(-1)), image[c]);
    }
    const Lanes smaller = dot(residual, residual);
    const Lanes kept = ratio(smaller, size);
    size = smaller;
    for (std::size_t c = 0; c < image.size(); ++c) {
      direction[c] = product(direction[c], kept);
      add_product(direction[c], residual[c], all(1));
    }
  }
  return scaled(matrix, std::move(weights));
}

}  // namespace saltus
