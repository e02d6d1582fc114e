"""Training an estimator: anew, an epoch at a time, or as the student of another."""

import copy
from typing import Any

import numpy as np
from typing_extensions import Self

from saltus import _core
from saltus._base import Estimator
from saltus._cluster import Dispatch
from saltus._options import native_options
from saltus._progress import Callback, Progress
from saltus._sources import is_arrow, is_source, source_of
from saltus._tables import (
    add_column,
    check_aligned,
    label_text,
    target_names,
    to_table,
    unused,
)
from saltus._threads import lock_of
from saltus._values import Values, values_of


class Fitting(Estimator):
    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        X_val: Any = None,
        y_val: Any = None,
        callback: Callback | None = None,
    ) -> Self:
        """Trains anew.

        X is an array or a frame; or a path, a `File` or an Arrow stream, of any size. y is the
        targets, or the name of X's column that holds them; so are `sample_weight` and
        `groups` then. Rows with the same value in `groups` stay on one side of every split.
        X_val and y_val are rows to validate on, in place of a share of X. `callback` gets each
        epoch's figures, and ends training by returning False.
        """
        progress = Progress(callback) if self.verbose else None
        hooks = progress.options() if progress else {}
        callback = progress.on_epoch if progress else callback
        dispatch = Dispatch.if_chosen() if self.recipe == "best" else None
        if isinstance(y, str) and hasattr(X, "iloc"):
            X, y, sample_weight = _split_frame(X, y, sample_weight)
            if X_val is not None and y_val is None:
                X_val, y_val = X_val[X.columns], X_val[y.name]
        if names := _named_targets(X, y):
            options = self._options_for_columns(names, sample_weight, groups) | hooks
            held_out = source_of(X_val, options)
            source = source_of(X, options, repeats=True)
            model, targets = _core.train_source(*source, *held_out, callback, dispatch), None
            rows = None
        else:
            targets = self._check_target(y)
            table, options = self._first_table(X, y, targets, sample_weight)
            validation = self._validation_table(X_val, y_val, options, named=table.named)
            check_aligned(X, groups=groups)
            _add_groups(table, options, groups)
            rows = table.rows
            model = _core.train(table, options | hooks, validation, callback, dispatch)
        if progress:
            progress.finish()
        self._adopt(model, targets)
        self._note_held_out(rows)
        return self

    def distill(
        self, X: Any, *, layers: Any = None, activation: Any = None, epochs: int | None = None
    ) -> Self:
        """A new estimator: one small network that imitates this one on X and on rows like them."""
        table, student = self._table(X), copy.copy(self)
        design = copy.copy(self).set_params(layers=layers, activation=activation, epochs=epochs)
        student._take(_core.distill(self._current(), table, native_options(design)))
        student._prepare_to_predict()
        return student

    def _partial_fit(self, X: Any, y: Any, sample_weight: Any, classes: Any = None) -> Self:
        targets = self._check_target(y)
        with lock_of(self):
            if self.__sklearn_is_fitted__():
                check_aligned(X, y=y, sample_weight=sample_weight)
                return self._continue(X, targets, sample_weight)
            table, options = self._first_table(X, y, targets, sample_weight)
            labels = []
            if classes is not None and targets.array.ndim == 1:
                targets = values_of(classes)
                labels = [label_text(label) for label in targets.array]
                options["task"] = self._task(targets)
            return self._adopt(_core.begin_fit(table, options, labels), targets)

    def _continue(self, X: Any, targets: Values, sample_weight: Any) -> Self:
        table, options = self._table(X), native_options(self)
        self._add_targets(table, self._model.targets, targets)
        _add_weights(table, options, sample_weight)
        self._model = _core.continue_fit(self._model, table, options)
        self.__dict__.pop("oof_predictions_", None)
        self._prepare_to_predict()
        epoch = {**self._model.history[0], "epoch": len(self.history_["epoch"]) + 1}
        for key, value in epoch.items():
            self.history_[key].append(value)
        return self

    def _task(self, targets: Values) -> str:
        raise NotImplementedError

    def _task_options(self, targets: list[str]) -> dict[str, Any]:
        """The options that give this kind of task, for targets that are only known by name."""
        raise NotImplementedError

    def _options_for_columns(
        self, targets: list[str], sample_weight: Any, groups: Any
    ) -> dict[str, Any]:
        if not isinstance(sample_weight, str | None) or not isinstance(groups, str | None):
            raise ValueError(
                "where y names a column, sample_weight must name one too, as must groups."
            )
        options = native_options(self) | {"target": targets, "sample_weight": sample_weight}
        return self._task_options(targets) | options | ({"group": groups} if groups else {})

    def _first_table(
        self, X: Any, y: Any, targets: Values, sample_weight: Any
    ) -> tuple[_core.Table, dict[str, Any]]:
        check_aligned(X, y=y, sample_weight=sample_weight)
        options = native_options(self)
        if "ignore" in options and self.__sklearn_is_fitted__() and hasattr(X, "columns"):
            # A column that the model has ignored need not be there when it is fitted again.
            gone = set(self._model.given.get("ignore", [])) - set(map(str, X.columns))
            options["ignore"] = [name for name in options["ignore"] if name not in gone]
        table = to_table(X, options)
        names = options["inputs"] = table.names
        count = targets.array.shape[1] if targets.array.ndim == 2 else 1
        options["task"], options["target"] = self._task(targets), target_names(y, count, names)
        self._add_targets(table, options["target"], targets)
        _add_weights(table, options, sample_weight)
        return table, options

    def _validation_table(
        self, X: Any, y: Any, options: dict[str, Any], *, named: bool
    ) -> _core.Table | None:
        if X is None and y is None:
            return None
        check_aligned(X, y_val=y)
        kinds = {name: options.get(name) for name in ("missing", "decimal", "date_format")}
        table = self._match(to_table(X, kinds), options["inputs"], named)
        table.drop(options["target"])
        self._add_targets(table, options["target"], self._check_target(y))
        return table

    def _note_held_out(self, rows: int | None) -> None:
        """Sets `oof_predictions_`, which has NaN for a row that was never held out."""
        positions, numbers = self._model.held_out
        rows = rows or self.summary_["rows"] + self.summary_["rows_without_target"]
        if len(positions):
            whole = np.full((max(rows, int(positions.max()) + 1), numbers.shape[1]), np.nan)
            whole[positions] = self._in_order(numbers)
            self.oof_predictions_ = whole.ravel() if whole.shape[1] == 1 else whole


def _named_targets(X: Any, y: Any) -> list[str]:
    """The columns that y names, if X is a table that the library reads itself."""
    if isinstance(y, str) and (is_source(X) or is_arrow(X)):
        return [y]
    is_names = isinstance(y, tuple) and all(isinstance(name, str) for name in y)
    return list(y) if is_names and is_source(X) else []


def _split_frame(frame: Any, target: str, weight: Any) -> tuple[Any, Any, Any]:
    if isinstance(weight, str):
        return frame.drop(columns=[target, weight]), frame[target], frame[weight]
    return frame.drop(columns=target), frame[target], weight


def _add_groups(table: _core.Table, options: dict[str, Any], groups: Any) -> None:
    if groups is None:
        return
    if "group" in options:
        raise ValueError("give either the parameter `group` or the argument `groups`, not both.")
    options["group"] = groups if isinstance(groups, str) else unused("groups", table.names)
    if not isinstance(groups, str):
        values = values_of(groups)
        if values.array.shape != (table.rows,):
            raise ValueError(f"groups has the shape {values.array.shape}, not {(table.rows,)}.")
        add_column(table, options["group"], values, declared=True)
        table.mark_last_as_extra()


def _add_weights(table: _core.Table, options: dict[str, Any], sample_weight: Any) -> None:
    if sample_weight is None:
        return
    name = options["sample_weight"] = unused("sample_weight", table.names)
    weights = np.asarray(sample_weight, np.float64)
    if weights.shape != (table.rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, not {(table.rows,)}.")
    table.add_numbers([name], weights[:, None], "number", True)
