"""Fitting, predicting and saving, whatever the kind of target."""

import json
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted
from typing_extensions import Self

from saltus import _core
from saltus._cluster import Dispatch
from saltus._options import Path, native_options
from saltus._progress import Callback, Progress
from saltus._report import Report
from saltus._sources import is_arrow, is_source, source_of
from saltus._tables import check_aligned, label_text, target_names, to_table, unused
from saltus._threads import lock_of, thread_count
from saltus._values import Values, values_of

FEW_ROWS = 16


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, UserWarning, stacklevel=4)


class Estimator(BaseEstimator):
    """What Classifier and Regressor share."""

    _model: _core.Model
    _few: "_Few | None" = None

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        X_val: Any = None,
        y_val: Any = None,
        callback: Callback | None = None,
    ) -> Self:
        """Trains anew.

        X is an array or a frame; or a path, a `File` or an Arrow stream, of any size. y is the
        targets, or the name of X's column that holds them; so is `sample_weight` then.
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
            options = self._options_for_columns(names, sample_weight) | hooks
            held_out = source_of(X_val, options)
            source = source_of(X, options, repeats=True)
            model, targets = _core.train_source(*source, *held_out, callback, dispatch), None
        else:
            targets = self._check_target(y)
            table, options = self._first_table(X, y, targets, sample_weight)
            validation = self._validation_table(X_val, y_val, options, named=table.named)
            model = _core.train(table, options | hooks, validation, callback, dispatch)
        if progress:
            progress.finish()
        return self._adopt(model, targets)

    def _options_for_columns(self, targets: list[str], sample_weight: Any) -> dict[str, Any]:
        if not isinstance(sample_weight, str | None):
            raise ValueError("where y names a column, sample_weight must name one too.")
        options = native_options(self) | {"target": targets, "sample_weight": sample_weight}
        return self._task_options(targets) | options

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

    def hidden(self, X: Any, layer: int = -1) -> NDArray[Any]:
        """A hidden layer's outputs, as [rows, units]; an ensemble's stand side by side."""
        table = self._table(X)
        count = len(self._model.options["layers"])
        if not -count <= layer < count:
            raise IndexError(f"there is no hidden layer {layer}: the model has {count}.")
        return self._model.hidden(table, layer % count)

    def save(self, path: Path) -> None:
        """Writes the model file that the command line and C++ use too."""
        self._current().save(path)

    def export(self, path: Path) -> list[str]:
        """Writes ONNX, a C header or JSON, by the path's ending. Returns notes on its use."""
        return self._current().export(path)

    def inspect(self, X: Any = None, y: Any = None) -> Report:
        """The model's layers; with rows, also their health, its scores and each column's worth."""
        table = None
        if X is not None:
            check_aligned(X, y=y)
            table = self._table(X)
            self._add_targets(table, self._model.targets, self._check_target(y))
        return Report(*_core.inspect(self._current(), table, self._run_options()))

    def explain(self, X: Any, row: int = 0, target: int = 0) -> Report:
        """One row's prediction, worked through. `row` counts from 0."""
        table = self._table(X)
        row = range(table.rows)[row]
        return Report(*_core.explain(self._current(), table, row, target, self._run_options()))

    def __getstate__(self) -> dict[str, Any]:
        derived = ("_few", "_labels", "_order")
        return {name: part for name, part in super().__getstate__().items() if name not in derived}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self.__sklearn_is_fitted__():
            self._prepare_to_predict()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _current(self) -> _core.Model:
        """The model, with any threshold that has been set since it was fitted."""
        check_is_fitted(self)
        threshold = getattr(self, "threshold", None)
        return self._model if threshold is None else self._model.with_threshold(threshold)

    def _run_options(self) -> dict[str, Any]:
        return {"threads": thread_count(self.n_jobs), "device": self.device}

    def _task(self, targets: Values) -> str:
        raise NotImplementedError

    def _task_options(self, targets: list[str]) -> dict[str, Any]:
        """The options that give this kind of task, for targets that are only known by name."""
        raise NotImplementedError

    def _add_targets(self, table: _core.Table, names: list[str], targets: Values) -> None:
        raise NotImplementedError

    def _check_target(self, y: Any) -> Values:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        targets = values_of(y)
        if targets.array.dtype.kind == "c":
            raise ValueError("Complex data not supported in y.")
        if targets.array.ndim not in (1, 2):
            shape = targets.array.shape
            raise ValueError(f"y must have one or two dimensions, not the shape {shape}.")
        return targets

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
        self._prepare_to_predict()
        epoch = {**self._model.history[0], "epoch": len(self.history_["epoch"]) + 1}
        for key, value in epoch.items():
            self.history_[key].append(value)
        return self

    def _adopt(self, model: _core.Model, targets: Values | None = None) -> Self:
        """Becomes `model`, which was fitted on `targets` or else loaded."""
        summary, history = json.loads(model.summary), model.history
        del summary["warnings"]
        messages, remedies, reasons = model.advice
        for finding, remedy in zip(summary["findings"], remedies, strict=True):
            finding["remedy"] = remedy
        messages += [f"{f['message']} {f['remedy']}" for f in summary["findings"] if f["serious"]]
        keys = ["epoch", "loss", "validation_loss", "learning_rate", "seconds"]
        self._model = model
        self.summary_ = summary
        self.history_ = {key: [epoch[key] for epoch in history] for key in keys}
        self.n_features_in_ = len(model.inputs)
        self.__dict__.pop("feature_names_in_", None)
        if model.named:
            self.feature_names_in_ = np.array(model.inputs, dtype=object)
        self._note_targets(targets)
        self._prepare_to_predict()
        if summary["rows_without_target"]:
            messages.append(
                f"left out {summary['rows_without_target']} rows with a missing target."
            )
        summary["ignored"] = dict(
            zip((c["name"] for c in summary["ignored"]), reasons, strict=True)
        )
        surprising = ((name, why) for name, why in summary["ignored"].items() if "keep it" in why)
        warn(messages + [f"column {name!r} is ignored: {why}." for name, why in surprising])
        return self

    def _note_targets(self, targets: Values | None) -> None:
        raise NotImplementedError

    def _prepare_to_predict(self) -> None:
        self._few = _Few(self._model)

    def _match(self, table: _core.Table, known: list[str], named: bool) -> _core.Table:
        """Columns go by name if both sides have names, and otherwise by position."""
        if named and table.named:
            return table
        if len(table.names) != len(known):
            raise ValueError(
                f"X has {len(table.names)} features, but {type(self).__name__} is expecting "
                f"{len(known)} features as input."
            )
        table.names, table.named = known, True
        return table

    def _table(self, X: Any) -> _core.Table:
        check_is_fitted(self)
        model = self._model
        table = self._match(to_table(X, {}, model), model.inputs, model.named)
        table.drop(model.targets)
        return table

    def _predict(
        self, X: Any, wants_values: bool, threshold: float | None = None, dtype: Any = np.float64
    ) -> NDArray[Any]:
        """The values, with no second axis for one target; or else the probabilities."""
        is_few = type(X) is np.ndarray and X.ndim == 2 and 0 < len(X) <= FEW_ROWS
        few = self._few if is_few and self.device in (None, "cpu") else None
        if few and threshold in few.thresholds:
            width = few.widths[wants_values]
            out = np.empty(len(X) if width == 1 else (len(X), width), dtype)
            if few.fill(X, out, wants_values):
                return out
        check_is_fitted(self)
        run = {**self._run_options(), "threshold": threshold}
        values, probabilities, messages = (
            self._model.predict_source(*source_of(X, run))
            if is_source(X)
            else self._model.predict(self._table(X), run)
        )
        warn(messages)
        out = (values if wants_values else probabilities).astype(dtype, copy=False)
        return out.ravel() if out.shape[1] == 1 else out


class _Few:
    """The short way to a model's predictions."""

    def __init__(self, model: _core.Model) -> None:
        self.fill = _core.FewRows(model).fill
        self.thresholds = (None, model.options.get("threshold"))
        targets = len(model.targets)
        self.widths = (len(model.labels(0)) if targets == 1 else targets, targets)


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


def _add_weights(table: _core.Table, options: dict[str, Any], sample_weight: Any) -> None:
    if sample_weight is None:
        return
    name = options["sample_weight"] = unused("sample_weight", table.names)
    weights = np.asarray(sample_weight, np.float64)
    if weights.shape != (table.rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, not {(table.rows,)}.")
    table.add_numbers([name], weights[:, None], "number", True)
