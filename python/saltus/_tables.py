"""Hands arrays and data frames to the library, column by column. It does all the encoding."""

from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

from saltus import _core


def as_floats(values: Any) -> NDArray[Any]:
    """Float32 and float64 arrays are passed as they are, in any order."""
    array = np.asarray(values)
    if array.dtype in (np.float32, np.float64) and array.flags.aligned:
        return array
    return array.astype(np.float64)


class Features:
    """X, as an array or a frame."""

    def __init__(self, X: Any) -> None:
        self.frame: nw.DataFrame[Any] | None = None
        self.names: list[str] | None = None
        if type(X) is not np.ndarray and nw.dependencies.is_into_dataframe(X):
            self.frame = nw.from_native(X, eager_only=True)
            self.width = self.frame.shape[1]
            if all(isinstance(name, str) for name in self.frame.columns):
                self.names = list(self.frame.columns)
            return
        if not (type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind == "f"):
            X = check_array(
                np.ma.filled(X.astype(float), np.nan) if np.ma.isMA(X) else X,
                dtype=None,
                ensure_all_finite=False,
                input_name="X",
            )
        self.array: NDArray[Any] = X
        self.width = X.shape[1]

    def table(
        self, names: Sequence[str], *, named: bool = True, without: Sequence[str] = ()
    ) -> _core.Table:
        table = _core.Table(named)
        if self.frame is not None:
            for name, series in zip(names, self.frame.iter_columns(), strict=True):
                if name not in without:
                    _add_series(table, name, series)
        elif self.array.dtype.kind in "fiub":
            table.add_numbers(names, as_floats(self.array), "number", False)
        else:
            for name, cells in zip(names, self.array.T, strict=True):
                table.add_texts(
                    name, cells.astype(object if cells.dtype == object else str).tolist(), False
                )
        return table


def _add_series(table: _core.Table, name: str, series: nw.Series[Any]) -> None:
    dtype = series.dtype
    if dtype == nw.Datetime or dtype == nw.Date:
        micros = series.dt.timestamp("us").cast(nw.Float64).to_numpy()
        table.add_numbers([name], (as_floats(micros) / 1e6)[:, None], "date", False)
    elif dtype == nw.Duration:
        seconds = series.to_numpy() / np.timedelta64(1, "s")
        table.add_numbers([name], as_floats(seconds)[:, None], "number", False)
    elif dtype.is_numeric():
        numbers = series if dtype.is_float() else series.cast(nw.Float64)
        table.add_numbers([name], as_floats(numbers.to_numpy())[:, None], "number", False)
    else:
        table.add_texts(name, series.to_list(), dtype in (nw.Categorical, nw.Enum))


def target_names(y: Any, count: int, taken: Sequence[str]) -> list[str]:
    """The names that y came with, if it has any that X does not use."""
    names = list(getattr(y, "columns", [getattr(y, "name", None)]))
    if len(names) != count or not all(isinstance(name, str) and name for name in names):
        names = ["target"] if count == 1 else [f"target_{i + 1}" for i in range(count)]
    return [unused(name, taken) for name in names]


def unused(name: str, taken: Sequence[str]) -> str:
    return unused(f"{name}_", taken) if name in taken else name


def is_blank(y: NDArray[Any]) -> NDArray[np.bool_]:
    if y.dtype != object:
        return np.isnan(y) if y.dtype.kind == "f" else np.zeros(y.shape, bool)
    blanks = [not isinstance(v, str) and str(v) in ("None", "nan", "<NA>") for v in y.flat]
    return np.reshape(blanks, y.shape)


def label_text(label: Any) -> str:
    is_whole = isinstance(label, float | np.floating) and float(label).is_integer()
    return str(int(label) if is_whole else label)


def add_labels(table: _core.Table, name: str, y: NDArray[Any]) -> None:
    if y.dtype.kind in "fiu" and not (abs(y) > 2**53).any():
        table.add_numbers([name], y.astype(np.float64)[:, None], "number", True)
        return
    known = ~is_blank(y)
    codes = np.full(len(y), -1, np.int32)
    labels, codes[known] = np.unique(y[known], return_inverse=True)
    table.add_labels(name, [label_text(label) for label in labels], codes, y.dtype.kind in "fiu")
