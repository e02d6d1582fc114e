// Tables from arrays. Floating-point numbers are borrowed, not copied.
#include <algorithm>

#include "bindings.h"

namespace saltus::python {
namespace {

template <class T>
using Matrix = nb::ndarray<const T, nb::ndim<2>, nb::device::cpu>;
template <class T>
using Vector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

void add(Table& table, Column column, bool declared) {
  if (table.columns.empty()) table.rows = column.numbers.size() + column.codes.size();
  column.declared = declared;
  table.columns.push_back(std::move(column));
}

template <class T>
void add_numbers(Table& table, const Names& names, const Matrix<T>& matrix, Kind kind,
                 bool declared) {
  if (names.size() != matrix.shape(1)) throw UsageError("the names do not fit the columns.");
  const auto owner = std::make_shared<Matrix<T>>(matrix);
  for (std::size_t c = 0; c < names.size(); ++c) {
    const T* first = matrix.data() + static_cast<std::ptrdiff_t>(c) * matrix.stride(1);
    add(table, {names[c], kind, {first, matrix.shape(0), matrix.stride(0), owner}}, declared);
  }
}

template <class T>
void add_integers(Table& table, const std::string& name, const Vector<T>& values,
                  const Vector<std::uint8_t>& blanks, bool declared) {
  add(table,
      integer_column<T>(name, {values.data(), values.size()}, {blanks.data(), blanks.size()}),
      declared);
}

void add_texts(Table& table, const std::string& name, std::vector<std::string> texts,
               const Vector<std::int32_t>& codes, bool declared) {
  add(table, without_gil([&] {
        return category_column(name, std::move(texts), {codes.data(), codes.data() + codes.size()});
      }),
      declared);
}

// Labels stay exactly as they are spelled.
void add_labels(Table& table, const std::string& name, const Names& labels,
                const Vector<std::int32_t>& codes) {
  add(table, {name, Kind::category, {}, {codes.data(), codes.data() + codes.size()}, labels}, true);
}

Names names_of(const Table& table) {
  Names names;
  for (const Column& column : table.columns) names.push_back(column.name);
  return names;
}

void rename(Table& table, const Names& names) {
  for (std::size_t c = 0; c < table.columns.size(); ++c) table.columns[c].name = names.at(c);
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
      .def_prop_rw("names", names_of, rename)
      .def_prop_rw(
          "named", [](const Table& table) { return table.origin.has_header; },
          [](Table& table, bool named) { table.origin.has_header = named; })
      .def("add_numbers", add_numbers<float>, "names"_a, "matrix"_a.noconvert(), "kind"_a,
           "declared"_a)
      .def("add_numbers", add_numbers<double>, "names"_a, "matrix"_a.noconvert(), "kind"_a,
           "declared"_a)
      .def("add_integers", add_integers<std::int64_t>, "name"_a, "values"_a.noconvert(), "blanks"_a,
           "declared"_a)
      .def("add_integers", add_integers<std::uint64_t>, "name"_a, "values"_a.noconvert(),
           "blanks"_a, "declared"_a)
      .def("add_texts", add_texts)
      .def("add_labels", add_labels)
      .def("mark_last_as_extra", [](Table& table) { table.columns.back().is_extra = true; })
      .def("drop",
           [](Table& table, const Names& names) {
             std::erase_if(table.columns, [&](const Column& column) {
               return std::ranges::count(names, column.name) > 0;
             });
           })
      .def("interpret", [](Table& table, const nb::dict& values) {
        const ReadOptions options = read_options(values);
        table = without_gil([&] { return interpret(table, options); });
      });
}

}  // namespace saltus::python
