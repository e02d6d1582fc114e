"""What a fitted estimator says about itself: its scores, reasons and layers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from saltus import _core
from saltus._base import Estimator
from saltus._report import Report
from saltus._tables import (
    add_column,
    check_aligned,
    like_frame,
    unused,
)
from saltus._values import values_of


class Explaining(Estimator):
    @property
    def feature_importances_(self) -> NDArray[Any]:
        """Each column's share of how far shuffling a column moved the outputs in training."""
        check_is_fitted(self)
        if not self._model.importance:
            raise AttributeError("only a model that comes from `fit` has feature_importances_.")
        return self._by_input(np.array([self._model.importance])).ravel()

    def contributions(self, X: Any, target: int = 0) -> Any:
        """Each column's share of each prediction, and last the base, as [rows, columns + 1].

        A row sums to the prediction, or to the probability of the positive class, or else of the
        predicted one. For a pandas or Polars frame, the result is such a frame too.
        """
        table = self._table(X)
        shares = self._model.contributions(table, target, self._run_options())
        result = np.column_stack([self._by_input(shares[:, :-1]), shares[:, -1]])
        return like_frame(X, result, self._model.inputs, named=self._model.named)

    def evaluate(
        self, X: Any, y: Any, *, by: Any = None, costs: Sequence[float] | None = None
    ) -> Report:
        """The model's scores on these rows.

        `by` is a column's name or a value for each row, and adds the scores of each group. `costs`
        are those of a false alarm and of a miss, and add the threshold of least cost.
        """
        check_aligned(X, y=y, by=by)
        is_name = isinstance(by, str | None)
        table = self._table(X, whole=isinstance(by, str))
        self._add_targets(table, self._model.targets, self._check_target(y))
        name = by if is_name else unused("by", table.names)
        if not is_name:
            add_column(table, name, values_of(by), declared=True)
        run = self._run_options() | {"by": name, "costs": costs}
        return Report(*_core.evaluate(self._current(), table, run))

    def inspect(self, X: Any = None, y: Any = None) -> Report:
        """The model's layers; with X, also drift and effects; with y, also health and scores."""
        table = None if X is None else self._table_with(X, y)
        return Report(*_core.inspect(self._current(), table, self._run_options()))

    def explain(self, X: Any, row: int = 0, target: int = 0, *, y: Any = None) -> Report:
        """One row's prediction, step by step; with y, its backward pass too. Rows count from 0."""
        table = self._table_with(X, y)
        row, run = range(table.rows)[row], self._run_options()
        return Report(*_core.explain(self._current(), table, row, target, y is not None, run))

    def hidden(self, X: Any, layer: int = -1) -> NDArray[Any]:
        """A hidden layer's outputs, as [rows, units]; an ensemble's stand side by side."""
        table = self._table(X)
        count = len(self._model.options["layers"])
        if not -count <= layer < count:
            raise IndexError(f"there is no hidden layer {layer}: the model has {count}.")
        return self._model.hidden(table, layer % count)

    def _by_input(self, by_feature: NDArray[Any]) -> NDArray[Any]:
        """From a column for each that the model reads, to one for each of X's."""
        places = {name: place for place, name in enumerate(self._model.inputs)}
        result = np.zeros((len(by_feature), len(places)))
        for name, column in zip(self._model.features, by_feature.T, strict=True):
            # The units of a column's numbers are a feature that is named after that column.
            result[:, places.get(name, places.get(name.rpartition(" unit")[0]))] += column
        return result

    def _table_with(self, X: Any, y: Any) -> _core.Table:
        """With the targets too, unless y is None."""
        check_aligned(X, y=y)
        table = self._table(X)
        if y is not None:
            self._add_targets(table, self._model.targets, self._check_target(y))
        return table
