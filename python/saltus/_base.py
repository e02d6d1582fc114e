"""Fitting, predicting and saving, whatever the kind of target."""

import copy
import json
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted
from typing_extensions import Self

from saltus import _core
from saltus._cluster import Dispatch
from saltus._few_rows import FewRows
from saltus._options import Path, native_options
from saltus._progress import Callback, Progress
from saltus._report import Report
from saltus._sources import is_arrow, is_source, source_of
from saltus._tables import (
    add_column,
    check_aligned,
    label_text,
    like_frame,
    target_names,
    to_table,
    unused,
)
from saltus._threads import lock_of, thread_count
from saltus._values import Values, values_of


def warn(messages: Iterable[str], depth: int = 4) -> None:
    for message in messages:
        warnings.warn(message, UserWarning, stacklevel=depth)


class Estimator(BaseEstimator):
    """What Classifier and Regressor share."""

    _model: _core.Model
    _few: FewRows | None = None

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

    def _options_for_columns(
        self, targets: list[str], sample_weight: Any, groups: Any
    ) -> dict[str, Any]:
        if not isinstance(sample_weight, str | None) or not isinstance(groups, str | None):
            raise ValueError(
                "where y names a column, sample_weight must name one too, as must groups."
            )
        options = native_options(self) | {"target": targets, "sample_weight": sample_weight}
        return self._task_options(targets) | options | ({"group": groups} if groups else {})

    def _note_held_out(self, rows: int | None) -> None:
        """Sets `oof_predictions_`, which has NaN for a row that was never held out."""
        positions, numbers = self._model.held_out
        rows = rows or self.summary_["rows"] + self.summary_["rows_without_target"]
        if len(positions):
            whole = np.full((max(rows, int(positions.max()) + 1), numbers.shape[1]), np.nan)
            whole[positions] = self._in_order(numbers)
            self.oof_predictions_ = whole.ravel() if whole.shape[1] == 1 else whole

    def _in_order(self, numbers: NDArray[Any]) -> NDArray[Any]:
        """A model's values or probabilities, with their columns as the estimator gives them."""
        return numbers

    @property
    def feature_importances_(self) -> NDArray[Any]:
        """Each column's share of how far shuffling a column moved the outputs in training."""
        check_is_fitted(self)
        if not self._model.importance:
            raise AttributeError("only a model that comes from `fit` has feature_importances_.")
        return self._by_input(np.array([self._model.importance]))[0]

    def _by_input(self, by_feature: NDArray[Any]) -> NDArray[Any]:
        """From a column for each that the model reads, to one for each of X's."""
        places = {name: place for place, name in enumerate(self._model.inputs)}
        result = np.zeros((len(by_feature), len(places)))
        for name, column in zip(self._model.features, by_feature.T, strict=True):
            # The units of a column's numbers are a feature that is named after that column.
            result[:, places.get(name, places.get(name.rpartition(" unit")[0]))] += column
        return result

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
        run = self._run_options() | {
            "by": by if is_name else unused("by", table.names),
            "costs": costs,
        }
        if not is_name:
            add_column(table, run["by"], values_of(by), declared=True)
        return Report(*_core.evaluate(self._current(), table, run))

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

    def distill(
        self, X: Any, *, layers: Any = None, activation: Any = None, epochs: int | None = None
    ) -> Self:
        """A new estimator: one small network that imitates this one on X and on rows like them."""
        table, student = self._table(X), copy.copy(self)
        design = copy.copy(self).set_params(layers=layers, activation=activation, epochs=epochs)
        student._take(_core.distill(self._current(), table, native_options(design)))
        student._prepare_to_predict()
        return student

    def save(self, path: Path) -> None:
        """Writes the model file that the command line and C++ use too."""
        self._current().save(path)

    def export(
        self, path: Path, *, interval: float | None = None, inputs: str = "named"
    ) -> list[str]:
        """Writes ONNX, a C header or JSON, by the path's ending. Returns notes on its use.

        `interval` is a level at which to add bounds. With `inputs="matrix"`, ONNX takes all the
        numbers as one matrix.
        """
        return self._current().export(path, {"interval": interval, "inputs": inputs})

    def inspect(self, X: Any = None, y: Any = None) -> Report:
        """The model's layers; with X, also drift and effects; with y, also its health and scores."""
        table = None if X is None else self._table_with(X, y)
        return Report(*_core.inspect(self._current(), table, self._run_options()))

    def explain(self, X: Any, row: int = 0, target: int = 0, *, y: Any = None) -> Report:
        """One row's prediction, worked through; with y, its backward pass too. Rows count from 0."""
        table = self._table_with(X, y)
        row, run = range(table.rows)[row], self._run_options()
        return Report(*_core.explain(self._current(), table, row, target, y is not None, run))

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
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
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
        self.__dict__.pop("oof_predictions_", None)
        self._prepare_to_predict()
        epoch = {**self._model.history[0], "epoch": len(self.history_["epoch"]) + 1}
        for key, value in epoch.items():
            self.history_[key].append(value)
        return self

    def _adopt(self, model: _core.Model, targets: Values | None = None) -> Self:
        """Becomes `model`, which was fitted on `targets` or else loaded."""
        messages = self._take(model)
        self._note_targets(targets)
        self._prepare_to_predict()
        warn(messages)
        return self

    def _take(self, model: _core.Model) -> list[str]:
        """Sets the fitted attributes that come from the model alone. Returns its warnings."""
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
        for stale in ("feature_names_in_", "oof_predictions_"):
            self.__dict__.pop(stale, None)
        if model.named:
            self.feature_names_in_ = np.array(model.inputs, dtype=object)
        if summary["rows_without_target"]:
            messages.append(
                f"left out {summary['rows_without_target']} rows with a missing target."
            )
        summary["ignored"] = dict(
            zip((c["name"] for c in summary["ignored"]), reasons, strict=True)
        )
        surprising = ((name, why) for name, why in summary["ignored"].items() if "keep it" in why)
        return messages + [f"column {name!r} is ignored: {why}." for name, why in surprising]

    def _note_targets(self, targets: Values | None) -> None:
        raise NotImplementedError

    def _prepare_to_predict(self) -> None:
        self._few = FewRows(self._model)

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

    def _table(self, X: Any, *, whole: bool = False) -> _core.Table:
        """With `whole`, it also has the columns that the model does not read."""
        check_is_fitted(self)
        model = self._model
        table = self._match(to_table(X, {}, None if whole else model), model.inputs, model.named)
        table.drop(model.targets)
        return table

    def _table_with(self, X: Any, y: Any) -> _core.Table:
        """With the targets too, unless y is None."""
        check_aligned(X, y=y)
        table = self._table(X)
        if y is not None:
            self._add_targets(table, self._model.targets, self._check_target(y))
        return table

    def _predict(
        self, X: Any, wants_values: bool, threshold: float | None = None, dtype: Any = np.float64
    ) -> NDArray[Any]:
        """The values, with no second axis for one target; or else the probabilities."""
        few = self._few if self.device in (None, "cpu") else None
        if few and (out := few.predict(X, wants_values, threshold, dtype)) is not None:
            return out
        out = self._run(X, threshold=threshold)[0 if wants_values else 1].astype(dtype, copy=False)
        return out.ravel() if out.shape[1] == 1 else out

    def _run(self, X: Any, **options: Any) -> tuple[NDArray[Any], NDArray[Any]]:
        """The values, and their bounds if the options ask for those, or else the probabilities."""
        check_is_fitted(self)
        run = self._run_options() | options
        values, numbers, messages = (
            self._model.predict_source(*source_of(X, run))
            if is_source(X)
            else self._model.predict(self._table(X), run)
        )
        warn(messages, depth=5)
        return values, numbers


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
