// A feature turns columns into some of a network's inputs. Each kind of feature is one file, which
// holds its fitting, its encoding, its stored form and its export.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/json.h"
#include "features/sample.h"
#include "model/container.h"
#include "program.h"

namespace saltus {

/// A row of inputs has three sections, in this order, as an Embedding takes them.
template <class T>
struct Sections {
  T direct{}, ranks{}, codes{};
};

/// An input column of a table. A category's codes are the model's, as in SchemaColumn.
struct BoundColumn {
  std::int32_t code(std::size_t row) const { return codes[column->codes[row] + 1]; }

  const Column* column = nullptr;
  std::vector<std::int32_t> codes{};  // for missing, then for each of the column's categories
};

/// Some rows to encode.
struct RowBlock {
  std::span<const BoundColumn> columns;  // by position in the schema
  std::size_t first, count;
  std::size_t stride;  // between the rows of inputs
};

struct Scale;

class Feature {
 public:
  virtual ~Feature() = default;

  virtual std::string_view kind() const = 0;
  /// Its inputs' names, such as "colour=red".
  virtual Sections<Names> input_names(const Schema& schema) const = 0;
  /// Writes the block's inputs. `out` points to where the first row's go.
  virtual void encode(const RowBlock& rows, Sections<float*> out) const = 0;
  /// Adds operations that do the same, and returns those that give the inputs.
  virtual Sections<std::vector<op::Value>> lower(Program& program) const = 0;
  /// Its fields in the model file. Long arrays go in `tensors`, under names of its own.
  virtual Json save(std::vector<Tensor>& tensors) const = 0;

  /// The number of values that each of its codes can take.
  virtual std::vector<std::size_t> code_counts() const { return {}; }
  /// If its only direct input is its column scaled, that scaling, so that adjacent columns of an
  /// array can be scaled together. `encode` then gets a null `out.direct`.
  virtual const Scale* only_scale() const { return nullptr; }

  /// What it is, if it was derived from its columns; otherwise empty.
  virtual std::string derivation(const Schema& /*schema*/) const { return ""; }

  std::vector<std::size_t> columns;  // that it reads, by position in the schema
};

using Features = std::vector<std::shared_ptr<const Feature>>;

struct FeatureSettings {
  Scaling scaling = Scaling::standard;
  std::size_t knots = 0;       // the most in a rank; 0 means that there are no embeddings
  bool keep_constant = false;  // given weights, or chunks to come, need every column
  bool lists_rare = false;     // the schema also lists categories that get no input of their own
  std::string time{};          // the column that orders a series
  bool may_use_text = false;
};

/// One column on the training rows.
struct FitColumn {
  std::size_t index;
  const Column& column;
  const ColumnSample& sample;
  const FeatureSettings& settings;
  SchemaColumn& seen;                        // for what the feature learns of the column
  std::span<const std::string> elsewhere{};  // categories that two rows outside the table have
};

/// A feature in a model file.
struct StoredFeature {
  const Json& fields;
  const Container* file;       // null if it has no tensors
  std::string prefix;          // of its tensors' names
  const SchemaColumn& column;  // the first and the last of its columns
  const SchemaColumn& last;
  Scaling scaling;
};

/// Both give null where the kind does not apply to the column, or the stored fields are
/// inconsistent. A derived kind has no `fit`, as features/derive.cc makes it.
struct FeatureKind {
  std::string_view name;
  std::shared_ptr<Feature> (*fit)(const FitColumn&);
  std::shared_ptr<Feature> (*load)(const StoredFeature&);
};

/// For a class F with `kName`, and with `fit` and `load` as in FeatureKind.
template <class F>
constexpr FeatureKind kKindOf{F::kName, F::fit, F::load};

}  // namespace saltus
