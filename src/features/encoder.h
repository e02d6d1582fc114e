// A table's rows as rows of network inputs. An encoder is fitted on training rows, and is part of
// the model.
#pragma once

#include "base/workers.h"
#include "features/feature.h"
#include "features/scale.h"
#include "table/binding.h"

namespace saltus {

struct Encoder {
  Encoder() = default;
  Encoder(Features all, Scaling kind, const Schema& schema);

  /// Adds the operations that encode a row, and returns the row.
  op::Value lower(Program& program) const;

  /// The positions in a row of one feature's inputs.
  RowList inputs_of(std::size_t feature) const;
  /// The positions of the derived inputs, but for those of texts, which may be a model's only ones.
  RowList derived_inputs(const Schema& schema) const;

  Features features;
  Scaling scaling = Scaling::standard;
  // These follow from the features.
  Names input_names;
  std::vector<Sections<std::size_t>> starts;  // of each feature's inputs in a row
  Embedding embedding;                        // with no steps
  std::vector<int> directions;                // as in Shape

  std::size_t width() const { return input_names.size(); }
};

/// Throws a UsageError if the stored fields are not those of a feature of the schema.
std::shared_ptr<const Feature> load_feature(const Json& fields, const Container* file,
                                            std::size_t index, const Schema& schema,
                                            Scaling scaling);

/// For each of the schema's columns, a count of the cells that are unlike those of training.
struct InputWarnings {
  explicit InputWarnings(const Schema& schema) : counts(schema.columns.size()) {}
  void add(const InputWarnings& other);
  std::vector<std::string> texts(const Schema& schema) const;

  std::vector<std::size_t> counts;
};

/// The table's input columns, by position in the schema.
std::vector<BoundColumn> bind_columns(Binding& binding);

/// An encoder joined to one table's columns. Threads may share it.
class BoundEncoder {
 public:
  BoundEncoder(const Encoder& encoder, Binding& binding);

  /// Writes [count, width] inputs for the rows from `first`.
  void encode(std::size_t first, std::size_t count, float* out,
              InputWarnings* warnings = nullptr) const;
  void encode_rows(std::size_t first, std::size_t count, float* out, Workers& workers) const;
  /// A category's code, as in SchemaColumn.
  std::size_t code(std::size_t column, std::size_t row) const { return columns_[column].code(row); }

  const Column& column(std::size_t index) const { return *columns_[index].column; }
  const Table& table() const { return table_; }

 private:
  std::size_t count_unusual(std::size_t column, const RowBlock& rows) const;

  const Encoder& encoder_;
  const Schema& schema_;
  const Table& table_;
  std::vector<BoundColumn> columns_;  // by position in the schema
  std::vector<bool> checks_;          // whether each feature is the first to read its column
  std::vector<std::pair<std::size_t, NumberRun>> runs_;  // each after its first feature's position
};

}  // namespace saltus
