"""Prediction on a few rows, for which building a table would cost more than the work."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from saltus import _core

MOST_ROWS = 16


class FewRows:
    def __init__(self, model: _core.Model) -> None:
        self._native = _core.FewRows(model)
        self._thresholds = (None, model.options.get("threshold"))
        targets = len(model.targets)
        self._widths = (len(model.labels(0)) if targets == 1 else targets, targets)

    def predict(
        self, X: Any, wants_values: bool, threshold: float | None, dtype: Any
    ) -> NDArray[Any] | None:
        """None leaves X to the general way, which takes every input and has the messages."""
        kind = type(X)
        is_array = kind is np.ndarray and X.ndim == 2
        library = kind.__module__[:6] if kind.__name__ == "DataFrame" else ""
        if not (is_array or library in ("pandas", "polars")) or threshold not in self._thresholds:
            return None
        rows, width = len(X), self._widths[wants_values]
        if not 0 < rows <= MOST_ROWS:
            return None
        out = np.empty(rows if width == 1 else (rows, width), dtype)
        if is_array:
            return out if self._native.fill(X, out, wants_values) else None
        if library == "pandas":
            names, cells = X.columns.tolist(), X.to_numpy(object).tolist()
        else:
            names, cells = X.columns, X.rows()
        return out if self._native.fill_from_cells(names, cells, out, wants_values) else None
