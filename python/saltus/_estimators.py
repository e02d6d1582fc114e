"""The scikit-learn estimators, and how each hands over and takes back its targets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import type_of_target
from typing_extensions import Self

from saltus import _core
from saltus._base import Estimator
from saltus._tables import (
    add_labels,
    as_floats,
    is_blank,
    label_text,
)


@dataclass(eq=False, repr=False, kw_only=True)
class Classifier(ClassifierMixin, Estimator):
    """A network, or an ensemble of them, for binary, multiclass and multi-label targets.

    X may hold numbers, text, categories, dates and blanks. The parameters are the options of
    `saltus train --help`, with `random_state` and `n_jobs` for the seed and the threads.
    """

    positive: Any = None
    threshold: float | None = None
    class_weight: str | Mapping[Any, float] | None = None
    label_smoothing: float | None = None
    calibrate: bool | None = None

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """One epoch of one network. The first call fixes the scaling, categories and classes."""
        return self._partial_fit(X, y, sample_weight, classes)

    def predict(self, X: Any) -> NDArray[Any]:
        positions = self._predict(X, True, self.threshold, np.intp)
        labels: NDArray[Any] = self._labels[positions]
        return labels

    def predict_proba(self, X: Any) -> NDArray[Any]:
        """[rows, classes] in the order of `classes_`; for multi-label, a column for each."""
        probabilities = self._predict(X, False)
        return probabilities if self._order is None else probabilities[:, self._order]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _check_target(self, y: Any) -> NDArray[Any]:
        targets = super()._check_target(y)
        if targets.ndim == 2 and targets.shape[1] == 1:
            targets = column_or_1d(targets, warn=True)
        if targets.dtype.kind == "f" or targets.ndim == 2:
            known = targets[~is_blank(targets).reshape(len(targets), -1).any(1)]
            kind = type_of_target(known, input_name="y")
            if kind not in ("binary", "multiclass", "multilabel-indicator"):
                raise ValueError(
                    f"Unknown label type: {kind}. For quantities, use saltus.Regressor."
                )
        return targets

    def _task(self, targets: NDArray[Any]) -> str:
        if targets.ndim == 2:
            return "multilabel"
        return "binary" if len(_distinct(targets)) == 2 else "multiclass"

    def _add_targets(self, table: _core.Table, names: list[str], targets: NDArray[Any]) -> None:
        columns = targets.astype(np.float64).T if targets.ndim == 2 else [targets]
        for name, column in zip(names, columns, strict=True):
            add_labels(table, name, column)

    def _note_targets(self, targets: NDArray[Any] | None) -> None:
        labels = self._model.labels(0)
        if self._model.task == "multilabel":
            self.classes_ = np.arange(len(self._model.targets))
            self._flags = _parsed(labels, self._model.has_numeric_labels)
            self._flags = self._flags if targets is None else self._flags.astype(targets.dtype)
            return
        if targets is None:
            own = _parsed(labels, self._model.has_numeric_labels)
            self.classes_, self._class_of_label = np.unique(own, return_inverse=True)
            return
        self.classes_ = _distinct(targets)
        positions = {label_text(label): i for i, label in enumerate(self.classes_)}
        self._class_of_label = np.array([positions[label] for label in labels])

    def _prepare_to_predict(self) -> None:
        super()._prepare_to_predict()
        is_multilabel, self._order = self._model.task == "multilabel", None
        self._labels = self._flags if is_multilabel else self.classes_[self._class_of_label]
        if not is_multilabel and (np.diff(self._class_of_label) < 0).any():
            self._order = np.argsort(self._class_of_label)


def _distinct(targets: NDArray[Any]) -> NDArray[Any]:
    # Asked for counts, NumPy sorts, which is several times as fast as its hashing.
    return np.unique(targets[~is_blank(targets)], return_counts=True)[0]


def _parsed(labels: list[str], numeric: bool) -> NDArray[Any]:
    """A loaded model's labels, as the type that they had in training."""
    if [label.lower() for label in labels] == ["false", "true"]:
        return np.array([False, True])
    for kind in (np.int64, np.float64) if numeric else ():
        try:
            return np.array(labels).astype(kind)
        except (ValueError, OverflowError):
            continue
    return np.array(labels, dtype=object)


@dataclass(eq=False, repr=False, kw_only=True)
class Regressor(RegressorMixin, Estimator):
    """A network, or an ensemble of them, for one or several numeric targets.

    X may hold numbers, text, categories, dates and blanks. The parameters are the options of
    `saltus train --help`, with `random_state` and `n_jobs` for the seed and the threads.
    """

    output_activation: str | None = None
    huber_delta: float | None = None
    quantile: float | None = None

    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """One epoch of one network. The first call fixes the scaling and the categories."""
        return self._partial_fit(X, y, sample_weight)

    def predict(self, X: Any) -> NDArray[Any]:
        return self._predict(X, True)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _task(self, targets: NDArray[Any]) -> str:
        return "regression"

    def _add_targets(self, table: _core.Table, names: list[str], targets: NDArray[Any]) -> None:
        numbers = as_floats(
            np.where(is_blank(targets), np.nan, targets) if targets.dtype == object else targets
        )
        table.add_numbers(names, numbers.reshape(len(numbers), -1), "number", True)

    def _note_targets(self, targets: NDArray[Any] | None) -> None:
        self.n_outputs_ = len(self._model.targets)
