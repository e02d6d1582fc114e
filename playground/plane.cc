#include "plane.h"

#include "diagnose/layers.h"
#include "model/model_data.h"
#include "table/columns.h"

namespace saltus::playground {
namespace {

constexpr std::size_t kSurfaceSide = 56;
constexpr std::size_t kTileSide = 16;
constexpr std::size_t kUnitsShown = 10;
constexpr std::size_t kRowsShown = 400;

// One of the model's inputs, from 0 at one edge of the plane to 1 at the other.
struct Axis {
  Axis(const Schema& schema, const std::string& name, std::size_t otherwise) {
    const std::vector<std::size_t> inputs = schema.inputs();
    const auto found =
        std::ranges::find(inputs, name, [&](std::size_t c) { return schema.columns[c].name; });
    feature =
        found != inputs.end() ? found - inputs.begin() : std::min(otherwise, inputs.size() - 1);
    index = inputs[feature];
    column = &schema.columns[index];
  }

  double value_at(double place) const {
    return std::lerp(column->low, column->high, 1.1 * place - 0.05);
  }
  double categories() const { return static_cast<double>(column->categories.size()); }
  // NaN for a blank. A category's rows are spread over its band by `jitter`, from 0 to 1.
  double place_of(const BoundColumn& cells, std::size_t row, double jitter) const {
    if (column->kind != Kind::category)
      return (cells.column->numbers[row] - value_at(0)) / (value_at(1) - value_at(0));
    return cells.code(row) < categories() ? (cells.code(row) + 0.2 + 0.6 * jitter) / categories()
                                          : NAN;
  }
  Json json() const {
    return {{"name", column->name},
            {"kind", column->kind},
            {"low", column->low},
            {"high", column->high},
            {"categories", column->categories.size() <= 12 ? column->categories : Names()}};
  }

  std::size_t feature;  // among the inputs
  std::size_t index;    // in the schema
  const SchemaColumn* column;
};

std::array<Axis, 2> axes_of(const Model& model, const Axes& axes) {
  const Axis x(model.data().schema, axes.x, 0);
  return {x, Axis(model.data().schema, axes.y, x.feature == 0 ? 1 : 0)};
}

// [side, side] rows, from the top left.
Table grid_of(const Schema& schema, const std::array<Axis, 2>& axes, std::size_t side) {
  Table grid = empty_inputs(schema);
  grid.rows = side * side;
  for (std::size_t f = 0; const std::size_t c : schema.inputs()) {
    Column& column = grid.columns[f];
    const Axis* axis = f == axes[0].feature ? &axes[0] : f == axes[1].feature ? &axes[1] : nullptr;
    std::vector<double> numbers;
    for (std::size_t cell = 0; cell < grid.rows; ++cell) {
      const std::size_t step = axis == &axes[0] ? cell % side : side - 1 - cell / side;
      const double place = (static_cast<double>(step) + 0.5) / static_cast<double>(side);
      if (column.kind == Kind::category) {
        column.codes.push_back(static_cast<std::int32_t>(
            axis != nullptr ? place * axis->categories()
                            : static_cast<double>(column.categories.size() - 1)));
      } else {
        numbers.push_back(axis != nullptr ? axis->value_at(place) : schema.columns[c].typical);
      }
    }
    column.numbers = std::move(numbers);
    ++f;
  }
  return grid;
}

// Each of the first few columns of [cells, width] as whole numbers from -100 to 100, by its own
// size if that is above the `least`.
Json tiles_of(const std::vector<float>& values, std::size_t width, std::size_t count, float least) {
  Json tiles = Json::array();
  for (std::size_t unit = 0; unit < count; ++unit) {
    float size = least;
    for (std::size_t i = unit; i < values.size(); i += width)
      size = std::max(size, std::abs(values[i]));
    std::vector<int> tile;
    for (std::size_t i = unit; i < values.size(); i += width)
      tile.push_back(static_cast<int>(std::lround(100 * values[i] / size)));
    tiles.push_back(tile);
  }
  return tiles;
}

}  // namespace

Json surface_of(const Model& model, const Table& table, const Axes& axes) {
  const ModelData& parts = model.data();
  const std::array both = axes_of(model, axes);
  const Predictions grid = model.predict(grid_of(parts.schema, both, kSurfaceSide));
  std::vector<int> confidence;  // from 0 at an even chance to 100
  for (std::size_t cell = 0; cell < grid.rows && grid.classes > 0; ++cell) {
    const auto classes = static_cast<double>(grid.classes);
    const double chance =
        grid.probabilities[cell * grid.classes + static_cast<std::size_t>(grid.value(cell))];
    confidence.push_back(static_cast<int>(100 * (chance * classes - 1) / (classes - 1)));
  }
  const Table sample = take_rows(table, thinned(all_rows(table.rows), kRowsShown));
  Binding binding(parts.schema, sample);
  const std::vector<BoundColumn> columns = bind_columns(binding);
  const Labels labels = read_labels(parts.target, binding);
  const Predictions predicted = model.predict(sample);
  Json rows = Json::array();  // of x, y, the target and its prediction
  Random random(0);
  for (const std::uint32_t row : labelled_rows(parts.target, labels)) {
    rows.push_back({both[0].place_of(columns[both[0].index], row, random.uniform()),
                    both[1].place_of(columns[both[1].index], row, random.uniform()), labels[row],
                    predicted.value(row)});
  }
  return {{"x", both[0].json()},   {"y", both[1].json()},      {"classes", grid.classes},
          {"values", grid.values}, {"confidence", confidence}, {"rows", rows}};
}

Json units_of(const Model& model, const Axes& axes) {
  const ModelData& parts = model.data();
  const Table grid = grid_of(parts.schema, axes_of(model, axes), kTileSide);
  Binding binding(parts.schema, grid);
  std::vector<float> inputs(grid.rows * parts.encoder.width());
  BoundEncoder(parts.encoder, binding).encode(0, grid.rows, inputs.data());
  const Network& network = parts.networks[0];
  const auto shown = [&](std::size_t layer) {
    return std::min(network.shape.fan_in(layer), kUnitsShown);
  };
  const Names& names = parts.encoder.input_names;
  Json result{{"inputs", std::vector(names.begin(), names.begin() + shown(0))}};
  for (std::size_t l = 0; l <= network.shape.layers.size(); ++l) {
    const std::size_t units = network.shape.fan_in(l);
    Json layer{{"units", units},
               {"tiles", tiles_of(l == 0 ? inputs : layer_values(network, l - 1, inputs, true),
                                  units, shown(l), l == 0 ? 1.5F : 1e-6F)}};
    for (std::size_t from = 0; l > 0 && from < shown(l - 1); ++from) {
      const auto row = network.block(Role::weight, l - 1).subspan(from * units, shown(l));
      layer["weights"].push_back(std::vector(row.begin(), row.end()));
    }
    result["layers"].push_back(std::move(layer));
  }
  return result;
}

}  // namespace saltus::playground
