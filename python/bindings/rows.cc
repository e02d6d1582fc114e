// Prediction on a few rows of an array or a frame, for which building a table would cost more than
// the work.
#include <algorithm>
#include <cstring>
#include <map>
#include <optional>

#include "bindings.h"

namespace saltus::python {
namespace {

// The buffer protocol takes a tenth of the time of nb::ndarray.
class View {
 public:
  View(nb::handle array, int flags)
      : is_open_(PyObject_GetBuffer(array.ptr(), &view_, flags) == 0) {
    if (!is_open_) PyErr_Clear();
  }
  ~View() {
    if (is_open_) PyBuffer_Release(&view_);
  }
  View(const View&) = delete;
  View& operator=(const View&) = delete;

  /// A vector counts as one column.
  bool holds(std::string_view format, std::size_t columns) const {
    return is_open_ && view_.format == format && (view_.ndim == 1 || view_.ndim == 2) &&
           std::cmp_equal(view_.ndim == 2 ? view_.shape[1] : 1, columns);
  }
  std::size_t rows() const { return view_.shape[0]; }

  template <class T>
  T get(std::size_t row, std::size_t column) const {
    T value;
    std::memcpy(&value, cell(row, column), sizeof value);
    return value;
  }
  template <class T>
  void set(std::size_t row, std::size_t column, T value) const {
    std::memcpy(cell(row, column), &value, sizeof value);
  }

 private:
  char* cell(std::size_t row, std::size_t column) const {
    return static_cast<char*>(view_.buf) + static_cast<Py_ssize_t>(row) * view_.strides[0] +
           static_cast<Py_ssize_t>(column) * view_.strides[view_.ndim - 1];
  }

  Py_buffer view_{};
  bool is_open_;
};

// Its calls keep the GIL, so threads may share it.
class FewRows {
 public:
  explicit FewRows(const Model& model)
      : model_(model), kinds_(model.feature_kinds()), cells_(kinds_.size()), codes_(kinds_.size()) {
    const Names all = model.columns();
    const Names used = model.features();  // in the same order
    width_ = all.size();
    for (std::size_t c = 0; c < width_ && columns_.size() < used.size(); ++c) {
      if (all[c] == used[columns_.size()]) columns_.push_back(c);
    }
    takes_numbers_ = std::ranges::count(kinds_, Kind::number) == std::ssize(kinds_);
    for (const std::string& name : used) features_.emplace(name, features_.size());
  }

  /// Writes the values, or else the probabilities. False leaves the rows to Model.predict, which
  /// takes every kind of array, and has the warnings and errors.
  bool fill(nb::handle array, nb::handle out, bool wants_values) {
    const View rows(array, PyBUF_RECORDS_RO);
    const View result(out, PyBUF_RECORDS);
    const bool is_float = rows.holds("f", width_) &&
                          model_.given_reading().missing.empty();  // or it needs their precision
    if (!takes_numbers_ || !(is_float || rows.holds("d", width_))) return false;
    for (std::size_t r = 0; r < rows.rows(); ++r) {
      for (std::size_t f = 0; f < columns_.size(); ++f)
        cells_[f] = is_float ? rows.get<float>(r, columns_[f]) : rows.get<double>(r, columns_[f]);
      if (!predict_into(result, r, rows.rows(), wants_values)) return false;
    }
    return true;
  }

  /// The same for rows of Python's own values, in columns with these names.
  bool fill_from_cells(const nb::list& names, const nb::list& rows, nb::handle out,
                       bool wants_values) {
    if (!model_.has_names() || !model_.given_reading().missing.empty()) return false;
    std::vector<std::size_t> places(cells_.size(), SIZE_MAX);
    for (std::size_t c = 0; c < names.size(); ++c) {
      std::string_view name;
      if (!nb::try_cast(names[c], name)) return false;
      const auto feature = features_.find(name);
      if (feature != features_.end() && std::exchange(places[feature->second], c) != SIZE_MAX)
        return false;
    }
    const View result(out, PyBUF_RECORDS);
    for (std::size_t r = 0; r < rows.size(); ++r) {
      const nb::object row = rows[r];
      for (std::size_t f = 0; f < cells_.size(); ++f) {
        if (places[f] == SIZE_MAX || !read_cell(f, row[places[f]])) return false;
      }
      if (!predict_into(result, r, rows.size(), wants_values)) return false;
    }
    return true;
  }

 private:
  // False for any cell whose meaning depends on the rest of its column.
  bool read_cell(std::size_t feature, const nb::object& cell) {
    const bool is_float = PyFloat_Check(cell.ptr()) != 0;
    double& value = cells_[feature] = is_float ? PyFloat_AsDouble(cell.ptr()) : NAN;
    if (cell.is_none() || (is_float && std::isnan(value))) return true;
    if (kinds_[feature] == Kind::number)
      return is_float || (PyLong_CheckExact(cell.ptr()) != 0 && nb::try_cast(cell, value));
    if (kinds_[feature] != Kind::category ||
        (PyUnicode_Check(cell.ptr()) == 0 && PyLong_Check(cell.ptr()) == 0))
      return false;
    std::string text;
    if (!nb::try_cast(nb::str(nb::handle(cell)), text)) return false;
    auto& known = codes_[feature];
    if (known.size() > kMostRemembered) known.clear();
    if (!known.contains(text) && !attempt([&] { known[text] = predictor_->code(feature, text); }))
      return false;
    value = known[text];
    return true;
  }

  bool predict_into(const View& result, std::size_t row, std::size_t rows, bool wants_values) {
    const Predictions* own = nullptr;
    if (!attempt([&] { own = &predictor_->predict(cells_); }) || predictor_->was_surprised())
      return false;
    const std::vector<double>& numbers = wants_values ? own->values : own->probabilities;
    const bool is_whole = result.holds("l", numbers.size()) || result.holds("q", numbers.size());
    if (!(is_whole || result.holds("d", numbers.size())) || result.rows() != rows) return false;
    for (std::size_t i = 0; i < numbers.size(); ++i)
      is_whole ? result.set(row, i, static_cast<std::int64_t>(numbers[i]))
               : result.set(row, i, numbers[i]);
    return true;
  }
  // Runs work that needs the predictor. False if either throws.
  template <class Work>
  bool attempt(const Work& work) {
    try {
      if (!predictor_) predictor_.emplace(model_);
      work();
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  static constexpr std::size_t kMostRemembered = 100'000;

  Model model_;
  std::vector<Kind> kinds_;                                   // of the features
  std::map<std::string, std::size_t, std::less<>> features_;  // their positions, by name
  std::optional<RowPredictor> predictor_;                     // made when first needed
  std::size_t width_ = 0;
  std::vector<std::size_t> columns_;  // of each feature
  bool takes_numbers_ = true;
  std::vector<double> cells_;
  std::vector<std::map<std::string, double>> codes_;  // of the spellings that each feature has had
};

}  // namespace

void bind_rows(nb::module_& module) {
  nb::class_<FewRows>(module, "FewRows")
      .def(nb::init<const Model&>())
      .def("fill", &FewRows::fill)
      .def("fill_from_cells", &FewRows::fill_from_cells);
}

}  // namespace saltus::python
