// Prediction on a few rows of an array, for which building a table would cost more than the work.
#include <cstring>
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
  explicit FewRows(const Model& model) : model_(model) {
    const Names all = model.columns();
    const Names used = model.features();  // in the same order
    width_ = all.size();
    for (std::size_t c = 0; c < width_ && columns_.size() < used.size(); ++c) {
      if (all[c] == used[columns_.size()]) columns_.push_back(c);
    }
    for (const Kind kind : model.feature_kinds())
      takes_numbers_ = takes_numbers_ && kind == Kind::number;
    cells_.resize(columns_.size());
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
      const Predictions* row = predict();
      if (row == nullptr) return false;
      const std::vector<double>& numbers = wants_values ? row->values : row->probabilities;
      const bool is_whole = result.holds("l", numbers.size());
      if (!(is_whole || result.holds("d", numbers.size())) || result.rows() != rows.rows())
        return false;
      for (std::size_t i = 0; i < numbers.size(); ++i)
        is_whole ? result.set(r, i, static_cast<long>(numbers[i])) : result.set(r, i, numbers[i]);
    }
    return true;
  }

 private:
  const Predictions* predict() {
    try {
      if (!predictor_) predictor_.emplace(model_);
      const Predictions& row = predictor_->predict(cells_);
      return predictor_->was_surprised() ? nullptr : &row;
    } catch (const Error&) {
      return nullptr;
    }
  }

  Model model_;
  std::optional<RowPredictor> predictor_;  // made when first needed
  std::size_t width_ = 0;
  std::vector<std::size_t> columns_;  // of each feature
  bool takes_numbers_ = true;
  std::vector<double> cells_;
};

}  // namespace

void bind_rows(nb::module_& module) {
  nb::class_<FewRows>(module, "FewRows").def(nb::init<const Model&>()).def("fill", &FewRows::fill);
}

}  // namespace saltus::python
