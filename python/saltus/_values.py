"""One column of values from NumPy, pandas or a list, as a plain array and its blanks."""

import datetime
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Values(NamedTuple):
    array: NDArray[Any]  # whatever it holds at a blank has no meaning
    blanks: NDArray[np.bool_]

    def present(self) -> NDArray[Any]:
        return self.array[~self.blanks] if self.blanks.any() else self.array

    def floats(self) -> NDArray[Any]:
        """With NaN for a blank. Dates and durations are seconds."""
        if self.array.dtype.kind in "mM":
            ticks = (
                self.array - np.datetime64(0, "s") if self.array.dtype.kind == "M" else self.array
            )
            with np.errstate(invalid="ignore"):
                whole, part = np.divmod(ticks, np.timedelta64(1, "s"))
            return np.where(self.blanks, np.nan, whole + part / np.timedelta64(1, "s"))
        return as_floats(
            np.where(self.blanks, np.nan, self.array) if self.blanks.any() else self.array
        )


def as_floats(array: NDArray[Any]) -> NDArray[Any]:
    """Float32 and float64 arrays are passed as they are, in any order."""
    if array.dtype in (np.float32, np.float64) and array.flags.aligned:
        return array
    return array.astype(np.float64)


def values_of(data: Any) -> Values:
    """From an array, a series or a list, with no loss of digits where there are blanks."""
    dtype = getattr(data, "dtype", None)
    if hasattr(data, "iloc") and not isinstance(dtype, np.dtype | None):
        return _from_extension(data)
    nulls = getattr(data, "null_count", 0) if not hasattr(data, "columns") else 0
    if nulls() if callable(nulls) else nulls:
        data = np.array(data.to_pylist() if hasattr(data, "to_pylist") else data.to_list(), object)
    if np.ma.isMA(data):
        array, blanks = values_of(data.data)
        return Values(array, blanks | np.ma.getmaskarray(data))
    array = np.asarray(data)
    if array.dtype == object:
        return _from_objects(array)
    can_be_blank = array.dtype.kind in "fmM"
    return Values(array, np.isnan(array) if can_be_blank else np.zeros(array.shape, bool))


def _from_extension(series: Any) -> Values:
    """One of pandas' own types, such as nullable integers or dates with a time zone."""
    kind, blanks = series.dtype.kind, series.isna().to_numpy()
    if kind in "biuf":
        plain = getattr(series.dtype, "numpy_dtype", bool if kind == "b" else f"{kind}8")
        return Values(series.to_numpy(plain, na_value=0), blanks)
    if kind in "mM":
        plain = np.dtype(f"{kind}8[{getattr(series.dtype, 'unit', 'us')}]")
        return Values(series.to_numpy(plain, na_value=plain.type("NaT", "s")), blanks)
    return _from_objects(series.to_numpy(object))


def _is_blank(cell: Any) -> bool:
    if isinstance(cell, float | np.floating | Decimal):
        return bool(cell != cell)
    return cell is None or type(cell).__name__ in ("NAType", "NaTType")


def _in_utc(cell: datetime.date) -> np.datetime64:
    if isinstance(cell, datetime.datetime) and cell.tzinfo:
        cell = cell.astimezone(datetime.timezone.utc).replace(tzinfo=None)
    return np.datetime64(cell, "us")


def _from_objects(cells: NDArray[Any]) -> Values:
    """Objects that are all of one kind get that kind's plain type."""
    if set(map(type, cells.flat)) == {str}:
        return Values(cells, np.zeros(cells.shape, bool))
    blanks = np.array([_is_blank(cell) for cell in cells.flat], bool).reshape(cells.shape)
    present = cells[~blanks].tolist()
    types = set(map(type, present))

    def are_all(*kinds: type) -> bool:
        return all(issubclass(each, kinds) for each in types)

    if are_all(datetime.date) and types:
        plain = np.array([_in_utc(cell) for cell in present])
    elif are_all(datetime.timedelta) and types:
        plain = np.array(present, "m8[us]")
    elif are_all(Real, Decimal, np.bool_):
        plain = np.array(present)
        if are_all(Integral) and types and plain.dtype.kind not in "biu":
            if not 0 <= min(present) <= max(present) < 2**64:
                return Values(cells, blanks)
            plain = np.array(present, np.uint64)
        plain = plain.astype(float) if plain.dtype == object else plain
    else:
        return Values(cells, blanks)
    array = np.zeros(cells.shape, plain.dtype)
    array[~blanks] = plain
    return Values(array, blanks)
