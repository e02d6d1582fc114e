// A table's numbers to a network's inputs.
#if defined(SALTUS_CPU_CELLS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SALTUS_CPU_CELLS_INL_H
#undef SALTUS_CPU_CELLS_INL_H
#else
#define SALTUS_CPU_CELLS_INL_H
#endif

#include "cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace saltus::cpu::HWY_NAMESPACE {

using CellTag = hn::CappedTag<double, kLeastCellColumns>;
using CellVec = hn::Vec<CellTag>;
constexpr std::size_t kCellLanes = hn::MaxLanes(CellTag());

HWY_INLINE CellVec load_cells(const double* from) { return hn::LoadU(CellTag(), from); }
HWY_INLINE CellVec load_cells(const float* from) {
  return hn::PromoteTo(CellTag(), hn::LoadU(hn::Rebind<float, CellTag>(), from));
}

HWY_INLINE CellVec squashed_lanes(CellVec z) {
  double lanes[kCellLanes];
  hn::StoreU(z, CellTag(), lanes);
  for (double& lane : lanes) lane = squashed(lane);
  return load_cells(lanes);
}

template <class T>
bool standardise(const Cells<T>& given, Matrix<float> to) {
  const Cells<T> cells = given;  // a copy that stores cannot alias
  const hn::Rebind<float, CellTag> floats;
  const std::size_t last = cells.columns - kCellLanes;
  auto are_usual = hn::FirstN(CellTag(), kCellLanes);
  for (std::size_t row = 0; row < cells.rows; ++row) {
    const T* from = cells.first + static_cast<std::ptrdiff_t>(row) * cells.stride;
    const auto convert = [&](std::size_t c) HWY_ATTR {
      const CellVec z =
          (load_cells(from + c) - load_cells(cells.centres + c)) * load_cells(cells.gains + c);
      are_usual = hn::And(are_usual,
                          hn::And(z > load_cells(cells.lows + c), z < load_cells(cells.highs + c)));
      hn::StoreU(hn::DemoteTo(floats, cells.squashes ? squashed_lanes(z) : z), floats,
                 to.row(row) + c);
    };
    for (std::size_t c = 0; c < last; c += kCellLanes) convert(c);
    convert(last);  // may do some columns again
  }
  return hn::AllTrue(CellTag(), are_usual);
}

}  // namespace saltus::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
