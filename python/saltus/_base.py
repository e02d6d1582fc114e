"""Holding a model, predicting with it and saving it, whatever the kind of target."""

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
from saltus._few_rows import FewRows
from saltus._options import Path
from saltus._sources import is_source, source_of
from saltus._tables import (
    to_table,
)
from saltus._threads import thread_count
from saltus._values import Values, values_of


def warn(messages: Iterable[str], depth: int = 4) -> None:
    for message in messages:
        warnings.warn(message, UserWarning, stacklevel=depth)


class Estimator(BaseEstimator):
    """What Classifier and Regressor share."""

    _model: _core.Model
    _few: FewRows | None = None

    def _in_order(self, numbers: NDArray[Any]) -> NDArray[Any]:
        """A model's values or probabilities, with their columns as the estimator gives them."""
        return numbers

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
