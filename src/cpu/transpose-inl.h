// Transposing a matrix.
#if defined(SALTUS_CPU_TRANSPOSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SALTUS_CPU_TRANSPOSE_INL_H
#undef SALTUS_CPU_TRANSPOSE_INL_H
#else
#define SALTUS_CPU_TRANSPOSE_INL_H
#endif

#include <type_traits>

#include "cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace saltus::cpu::HWY_NAMESPACE {

template <class T>
HWY_INLINE void transpose_cells(Matrix<const T> from, Matrix<T> to, Extent start, Extent end) {
  for (std::size_t r = start.rows; r < end.rows; ++r) {
    for (std::size_t c = start.columns; c < end.columns; ++c) to.row(c)[r] = from.row(r)[c];
  }
}

template <class T>
HWY_INLINE void transpose_square(Matrix<const T> from, Matrix<T> to) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (std::is_same_v<T, float>) {
    const hn::Full128<float> d;
    const auto row = [&](std::size_t r) HWY_ATTR { return hn::LoadU(d, from.row(r)); };
    const auto low02 = hn::InterleaveLower(d, row(0), row(2));
    const auto low13 = hn::InterleaveLower(d, row(1), row(3));
    const auto high02 = hn::InterleaveUpper(d, row(0), row(2));
    const auto high13 = hn::InterleaveUpper(d, row(1), row(3));
    hn::StoreU(hn::InterleaveLower(d, low02, low13), d, to.row(0));
    hn::StoreU(hn::InterleaveUpper(d, low02, low13), d, to.row(1));
    hn::StoreU(hn::InterleaveLower(d, high02, high13), d, to.row(2));
    hn::StoreU(hn::InterleaveUpper(d, high02, high13), d, to.row(3));
    return;
  }
#endif
  transpose_cells(from, to, {}, {4, 4});
}

template <class T>
void transpose(Matrix<const T> from, Matrix<T> to, Extent extent) {
  const Extent squares{extent.rows / 4 * 4, extent.columns / 4 * 4};
  for (std::size_t c = 0; c < squares.columns; c += 4) {
    for (std::size_t r = 0; r < squares.rows; r += 4) {
      transpose_square<T>({from.row(r) + c, from.stride}, {to.row(c) + r, to.stride});
    }
  }
  transpose_cells(from, to, {squares.rows, 0}, extent);
  if (squares.columns < extent.columns) {
    transpose_cells(from, to, {0, squares.columns}, {squares.rows, extent.columns});
  }
}

}  // namespace saltus::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
