// Pictures of a model over two of its columns, with the others held at a typical row.
#pragma once

#include "base/json.h"
#include "saltus/model.h"

namespace saltus::playground {

/// A column that the model does not read is replaced by one that it does.
struct Axes {
  std::string x, y;
};

/// The prediction over the plane, and some of the table's rows on it.
Json surface_of(const Model& model, const Table& table, const Axes& axes);
/// The first network's first few inputs and units: each one's response over the plane, and the
/// weights between them.
Json units_of(const Model& model, const Axes& axes);

}  // namespace saltus::playground
