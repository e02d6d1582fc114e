// Columns to network inputs. An encoder is fitted on training rows, and travels in the model.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "base/workers.h"
#include "encode/numbers.h"
#include "network/network.h"
#include "table/binding.h"

namespace saltus {

/// One column's part of a row of inputs.
///   A number or date:  (x - centre) × gain, then a cosine and a sine for each period.
///   A category:        one input for each category.
/// Last comes a flag for missing, if training had any. After all the features come the ranks of
/// those with knots, and then the codes of those that are looked up, as an Embedding takes them.
struct Feature {
  std::size_t column = 0;  // in the schema
  bool flags_missing = false;

  double fill = 0;  // stands in for a missing number
  double centre = 0;
  double gain = 1;
  double low = 0;  // the range seen in training
  double high = 0;
  std::vector<double> periods{};  // in seconds

  std::vector<double> knots{};  // the rank is linear between these values
  std::vector<float> ranks{};

  std::vector<std::string> categories{};
  std::vector<float> shares{};  // the inputs' training means, which an unknown category takes

  bool is_looked_up = false;  // gives only a code: its position, then missing, then unknown

  std::size_t codes() const { return categories.size() + 2; }
  bool is_category() const { return !categories.empty(); }
  std::size_t width() const {
    if (is_looked_up) return 0;
    return (is_category() ? categories.size() : 1 + 2 * periods.size()) + (flags_missing ? 1 : 0);
  }
};

struct Encoder {
  std::vector<Feature> features{};
  Scaling scaling = Scaling::standard;

  std::size_t width() const;
  /// For each feature, the positions of its inputs in a row.
  std::vector<std::vector<std::size_t>> places() const;
  Names input_names(const Schema& schema) const;
  /// The inputs for training's average numbers, and no particular categories.
  std::vector<float> typical_row() const;
  /// With no steps.
  Embedding embedding() const;
};

/// Cells unlike those of training, counted for each feature.
struct Surprises {
  std::vector<std::size_t> counts;

  void add(const Surprises& other);
  std::vector<std::string> warnings(const Encoder& encoder, const Schema& schema) const;
};

/// An encoder joined to one table's columns.
class BoundEncoder {
 public:
  BoundEncoder(const Encoder& encoder, Binding& binding);

  /// Writes [count, width] inputs for the rows from `first`. Threads may share it.
  void encode(std::size_t first, std::size_t count, float* out,
              Surprises* surprises = nullptr) const;
  void encode_all(float* out, Workers& workers) const;
  const Table& table() const { return table_; }

 private:
  struct Source {
    const Feature* feature;
    const Column* column;
    std::size_t start;                  // of its inputs in a row
    std::size_t last;                   // its rank's or code's place, if it has one
    std::vector<std::int32_t> known{};  // each of the column's categories among the feature's
  };

  // Those that return a number count the surprises.
  std::size_t encode_numbers(const Source& source, std::size_t first, std::size_t count,
                             float* out) const;
  void encode_ranks(const Source& source, std::size_t first, std::size_t count, float* out) const;
  std::size_t encode_categories(const Source& source, std::size_t first, std::size_t count,
                                float* out) const;

  const Encoder& encoder_;
  const Table& table_;
  std::size_t width_;
  std::vector<Source> sources_;
  // Each after the number of its first source.
  std::vector<std::pair<std::size_t, NumberRun>> runs_;
};

}  // namespace saltus
