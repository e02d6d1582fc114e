"""Hands arrays and data frames to the library as typed columns. It does all the encoding."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.utils import check_array

from saltus import _core
from saltus._formats.files import number_text
from saltus._sources import is_arrow, is_source, source_of
from saltus._values import Values, as_floats, values_of

SMALL_FRAME = 1000  # rows; up to here, copying a frame is quicker than visiting its columns
MOST_SPARSE_CELLS = 1_000_000_000


def to_table(X: Any, options: dict[str, Any], model: _core.Model | None = None) -> _core.Table:
    """For a model, the columns stay as they come. Otherwise `options` apply to them."""
    if type(X) is not np.ndarray:
        for method in ("compute", "collect"):  # Dask's and Polars' lazy frames
            X = getattr(X, method)() if hasattr(type(X), method) else X
        if is_arrow(X) or is_source(X):
            source, options = source_of(X, options)
            return _core.read(source, model, options)
        X = dense(X) if issparse(X) else X
        X = X.to_pandas() if hasattr(type(X), "to_pandas") else X
    if hasattr(X, "columns"):
        table = _from_frame(X)
    elif isinstance(X, np.ndarray) and X.dtype.names:
        table = _from_columns(X.dtype.names, (X[name] for name in X.dtype.names), named=True)
    else:
        table = _from_array(X, None)
    if model is None:
        table.interpret(options)
    return table


def dense(matrix: Any) -> Any:
    if np.prod(matrix.shape, dtype=float) > MOST_SPARSE_CELLS:
        raise ValueError(
            f"a sparse matrix is made dense, and one of the shape {matrix.shape} is past the limit "
            f"of {MOST_SPARSE_CELLS:,} cells. MLPClassifier and MLPRegressor keep it sparse."
        )
    return matrix.toarray()


def _default_names(count: int) -> list[str]:
    return [f"column_{i + 1}" for i in range(count)]


def _from_frame(frame: Any) -> _core.Table:
    labels = list(frame.columns)
    # pandas numbers the columns of a frame that has no names, so those numbers are positions.
    is_numbered = not isinstance(labels[0] if labels else "", str) and set(labels) == set(
        range(len(labels))
    )
    names = None if is_numbered else [str(label) for label in labels]
    if not hasattr(frame, "iloc"):
        return _from_array(
            np.asarray(frame)[:, np.argsort(labels)] if is_numbered else frame, names
        )
    if is_numbered and labels != sorted(labels):
        frame = frame[sorted(labels)]
    if 0 < len(frame) <= SMALL_FRAME and set(frame.dtypes) in ({np.dtype("f")}, {np.dtype("d")}):
        return _from_array(frame.to_numpy(), names)
    columns = (series for _, series in frame.items())
    return _from_columns(names or _default_names(len(labels)), columns, named=not is_numbered)


def _from_array(X: Any, names: list[str] | None) -> _core.Table:
    if not (type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind == "f"):
        if isinstance(X, list) and np.asarray(X[:1]).dtype.kind == "U":
            X = np.array(X, object)  # or NumPy would print the numbers beside the text
        X = np.ma.filled(X.astype(float), np.nan) if np.ma.isMA(X) else X
        X = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    named, names = names is not None, names or _default_names(X.shape[1])
    is_long = X.dtype.kind in "iu" and max(int(X.max()), -int(X.min())) >= 2**53
    if X.dtype.kind not in "fiub" or is_long:
        return _from_columns(names, X.T, named=named)
    table = _core.Table(named)
    table.add_numbers(names, as_floats(X), "number", False)
    return table


def _from_columns(names: Sequence[str], columns: Iterable[Any], *, named: bool) -> _core.Table:
    table = _core.Table(named)
    for name, column in zip(names, columns, strict=True):
        dtype = column.dtype
        if not isinstance(dtype, np.dtype) and dtype.name in ("category", "str", "string"):
            codes, distinct = column.factorize()
            texts = [str(item) for item in distinct.tolist()]
            table.add_texts(name, texts, codes.astype(np.int32), dtype.name == "category")
        elif dtype in (np.float32, np.float64):
            table.add_numbers([name], as_floats(np.asarray(column))[:, None], "number", False)
        else:
            add_column(table, name, values_of(column), declared=False)
    return table


def _text_of(cell: Any) -> str:
    if isinstance(cell, float | np.floating):
        return number_text(cell)
    return cell.decode() if isinstance(cell, bytes) else str(cell)


def add_column(table: _core.Table, name: str, values: Values, *, declared: bool) -> None:
    array, blanks = values
    kind = array.dtype.kind
    if kind in "iu":
        table.add_integers(name, array.astype(f"{kind}8"), blanks.astype(np.uint8), declared)
    elif kind in "fmM":
        meaning = "date" if kind == "M" else "number"
        table.add_numbers([name], values.floats()[:, None], meaning, declared)
    else:
        texts = ["False", "True"] if kind == "b" else [_text_of(cell) for cell in array.tolist()]
        codes = np.where(blanks, -1, array if kind == "b" else np.arange(len(array)))
        table.add_texts(name, texts, codes.astype(np.int32), declared)


def check_aligned(X: Any, **others: Any) -> None:
    """Rows go by position, which is a slip if pandas has the same labels in another order."""
    for name, other in others.items():
        if not (hasattr(X, "iat") and hasattr(other, "iat")) or X.index.equals(other.index):
            continue
        if len(X) == len(other) and set(X.index) == set(other.index):
            raise ValueError(
                f"{name} has the index of X, but in another order. Pass {name}.loc[X.index] to "
                f"match rows by the index, or {name}.to_numpy() to match them by position."
            )


def like_frame(X: Any, shares: NDArray[Any], names: list[str], *, named: bool) -> Any:
    """Contributions for the columns `names` as a frame like X and in its order, if X is a frame."""
    if not hasattr(X, "columns") or type(X).__name__ != "DataFrame" or hasattr(X, "compute"):
        return shares
    labels = list(X.columns)
    if named and any(isinstance(label, str) for label in labels):
        places = {name.casefold(): place for place, name in enumerate(names)}
        places |= {name: place for place, name in enumerate(names)}
        found = [places.get(str(label), places.get(str(label).casefold())) for label in labels]
        own = [shares[:, place] if place is not None else np.zeros(len(shares)) for place in found]
        shares = np.column_stack([*own, shares[:, -1]])
    labels.append(unused("base", labels))
    if hasattr(X, "iloc"):
        return type(X)(shares, X.index, labels)
    return type(X)(shares, labels, orient="row")


def target_names(y: Any, count: int, taken: Sequence[str]) -> list[str]:
    """The names that y came with, if it has any that X does not use."""
    names = list(getattr(y, "columns", [getattr(y, "name", None)]))
    if len(names) != count or not all(isinstance(name, str) and name for name in names):
        names = ["target"] if count == 1 else [f"target_{i + 1}" for i in range(count)]
    return [unused(name, taken) for name in names]


def unused(name: str, taken: Sequence[str]) -> str:
    return unused(f"{name}_", taken) if name in taken else name


def label_text(label: Any) -> str:
    is_whole = isinstance(label, float | np.floating) and float(label).is_integer()
    return str(int(label) if is_whole else label)


def add_labels(table: _core.Table, name: str, y: Values) -> None:
    if y.array.dtype.kind in "fiu":
        add_column(table, name, y, declared=True)
        return
    codes: NDArray[Any] = np.full(len(y.array), -1, np.int32)
    labels, codes[~y.blanks] = np.unique(y.present(), return_inverse=True)
    table.add_labels(name, [label_text(label) for label in labels], codes)
