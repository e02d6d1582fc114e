// Any bytes, even with a true checksum, must load as a model that predicts, or be refused.
#include <cmath>
#include <cstdint>
#include <string>

#include "model/container.h"
#include "model/model_data.h"
#include "saltus/saltus.h"

namespace {

saltus::Table rows_for(const saltus::Model& model) {
  saltus::Table table{.rows = 2};
  for (const saltus::SchemaColumn& column : model.data().schema.columns) {
    const bool is_text = column.kind == saltus::Kind::category;
    table.columns.push_back(is_text ? saltus::category_column(column.name, {"red", ""})
                                    : saltus::number_column(column.name, {1.5, NAN}));
    table.columns.back().kind = column.kind;
  }
  return table;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string bytes(data, data + size);
  saltus::seal(bytes);
  try {
    const saltus::Model model = saltus::Model::from_bytes(bytes);
    model.predict(rows_for(model));
    model.evaluate(rows_for(model));
  } catch (const saltus::Error&) {
    return 0;
  }
  return 0;
}
