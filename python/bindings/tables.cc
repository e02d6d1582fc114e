// Tables from arrays and lists. Numbers are borrowed, not copied.
#include "base/fail.h"
#include "bindings.h"

namespace saltus::python {
namespace {

template <class T>
using Matrix = nb::ndarray<const T, nb::ndim<2>, nb::device::cpu>;

void add(Table& table, Column column, std::size_t rows) {
  if (table.columns.empty()) table.rows = rows;
  table.columns.push_back(std::move(column));
}

template <class T>
void add_numbers(Table& table, const Names& names, const Matrix<T>& matrix, Kind kind,
                 bool declared) {
  if (names.size() != matrix.shape(1))
    misuse("{} do not fit {}.", counted(names.size(), "name"), counted(matrix.shape(1), "column"));
  for (std::size_t c = 0; c < names.size(); ++c) {
    const Numbers numbers(matrix.data() + static_cast<std::ptrdiff_t>(c) * matrix.stride(1),
                          matrix.shape(0), matrix.stride(0));
    add(table, {.name = names[c], .kind = kind, .numbers = numbers, .declared = declared},
        matrix.shape(0));
  }
}

// Any object but None stands as its str(), which for NaN, NA and NaT is a spelling of missing.
void add_texts(Table& table, const std::string& name, const nb::list& cells, bool declared) {
  std::vector<std::string> texts;
  texts.reserve(cells.size());
  for (const nb::handle cell : cells)
    texts.push_back(cell.is_none() ? "" : nb::cast<std::string>(nb::str(cell)));
  Column column = without_gil([&] { return category_column(name, texts); });
  column.declared = declared;
  add(table, std::move(column), texts.size());
}

void add_labels(Table& table, const std::string& name, const Names& labels,
                const nb::ndarray<const std::int32_t, nb::ndim<1>, nb::c_contig>& codes,
                bool numeric) {
  add(table,
      {.name = name,
       .kind = Kind::category,
       .codes = {codes.data(), codes.data() + codes.size()},
       .categories = labels,
       .format = numeric ? "." : "",
       .declared = true},
      codes.size());
}

}  // namespace

void bind_tables(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Table>(module, "Table")
      .def("__init__",
           [](Table* table, bool named) {
             new (table) Table{.origin = {.name = "X", .has_header = named}};
           })
      .def_ro("rows", &Table::rows)
      .def("add_numbers", add_numbers<float>, "names"_a, "matrix"_a.noconvert(), "kind"_a,
           "declared"_a, nb::keep_alive<1, 3>())
      .def("add_numbers", add_numbers<double>, "names"_a, "matrix"_a.noconvert(), "kind"_a,
           "declared"_a, nb::keep_alive<1, 3>())
      .def("add_texts", add_texts)
      .def("add_labels", add_labels)
      .def("interpret", [](Table& table, const nb::dict& values) {
        const ReadOptions options = read_options(values);
        table = without_gil([&] { return interpret(table, options); });
      });
}

}  // namespace saltus::python
