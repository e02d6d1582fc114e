"""The scikit-learn estimators, and how each hands over and takes back its targets."""

from inspect import cleandoc
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import type_of_target
from typing_extensions import Self

from saltus import _core
from saltus._explaining import Explaining
from saltus._fitting import Fitting
from saltus._options import ClassOptions, RegressionOptions, parameters_doc
from saltus._tables import add_labels, label_text
from saltus._values import Values


class Classifier(ClassifierMixin, ClassOptions, Fitting, Explaining):
    """A network, or an ensemble of them, for binary, multiclass and multi-label targets.

    X may hold numbers, text, categories, dates and blanks. None leaves a parameter to the recipe.
    """

    __doc__ = f"{cleandoc(__doc__ or '')}\n{parameters_doc('classes')}"

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """One epoch of one network. The first call fixes the classes."""
        return self._partial_fit(X, y, sample_weight, classes)

    def predict(self, X: Any) -> NDArray[Any]:
        positions = self._predict(X, True, self.threshold, np.intp)
        labels: NDArray[Any] = self._labels[positions]
        return labels

    def predict_proba(self, X: Any) -> NDArray[Any]:
        """[rows, classes] in the order of `classes_`; for multi-label, a column for each."""
        return self._in_order(self._predict(X, False))

    def _in_order(self, probabilities: NDArray[Any]) -> NDArray[Any]:
        return probabilities if self._order is None else probabilities[:, self._order]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _check_target(self, y: Any) -> Values:
        targets = array, blanks = super()._check_target(y)
        if array.ndim == 2 and array.shape[1] == 1:
            targets = array, blanks = Values(column_or_1d(array, warn=True), blanks.ravel())
        if array.dtype.kind == "f" or array.ndim == 2:
            known = array[~blanks.reshape(len(array), -1).any(1)]
            kind = type_of_target(known, input_name="y")
            if kind not in ("binary", "multiclass", "multilabel-indicator"):
                raise ValueError(
                    f"Unknown label type: {kind}. For quantities, use saltus.Regressor."
                )
        return targets

    def _task_options(self, targets: list[str]) -> dict[str, Any]:
        if len(targets) > 1:
            return {"task": "multilabel"}
        # This loss asks for classes, and leaves it to their count whether the task is binary.
        return {"loss": "cross_entropy"} if self.loss != "squared" else {"task": "multiclass"}

    def _task(self, targets: Values) -> str:
        if targets.array.ndim == 2:
            return "multilabel"
        return "binary" if len(_distinct(targets)) == 2 else "multiclass"

    def _add_targets(self, table: _core.Table, names: list[str], targets: Values) -> None:
        if targets.array.ndim == 2:
            table.add_numbers(names, targets.floats(), "number", True)
        else:
            add_labels(table, names[0], targets)

    def _note_targets(self, targets: Values | None) -> None:
        labels = self._model.labels(0)
        if self._model.task == "multilabel":
            self.classes_ = np.arange(len(self._model.targets))
            self._flags = _parsed(labels, self._model.has_numeric_labels)
            if targets is not None:
                self._flags = self._flags.astype(targets.array.dtype)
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


def _distinct(targets: Values) -> NDArray[Any]:
    # Asked for counts, NumPy sorts, which is several times as fast as its hashing.
    return np.unique(targets.present(), return_counts=True)[0]


def _parsed(labels: list[str], numeric: bool) -> NDArray[Any]:
    """A loaded model's labels, as the type that they had in training."""
    if [label.lower() for label in labels] == ["false", "true"]:
        return np.array([False, True])
    for kind in (np.int64, np.uint64, np.float64) if numeric else ():
        try:
            return np.array(labels).astype(kind)
        except (ValueError, OverflowError):
            continue
    return np.array(labels, dtype=object)


class Regressor(RegressorMixin, RegressionOptions, Fitting, Explaining):
    """A network, or an ensemble of them, for one or several numeric targets.

    X may hold numbers, text, categories, dates and blanks. None leaves a parameter to the recipe.
    """

    __doc__ = f"{cleandoc(__doc__ or '')}\n{parameters_doc('regression')}"

    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """One epoch of one network."""
        return self._partial_fit(X, y, sample_weight)

    def predict(self, X: Any) -> NDArray[Any]:
        return self._predict(X, True)

    def predict_interval(self, X: Any, level: float = 0.9) -> NDArray[Any]:
        """The lower and upper bounds, as [rows, 2]; for several targets, [rows, targets, 2]."""
        bounds = self._run(X, interval=float(level))[1].reshape(-1, self.n_outputs_, 2)
        return bounds[:, 0] if self.n_outputs_ == 1 else bounds

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _task_options(self, targets: list[str]) -> dict[str, Any]:
        return {"task": "regression"}

    def _task(self, targets: Values) -> str:
        return "regression"

    def _add_targets(self, table: _core.Table, names: list[str], targets: Values) -> None:
        kind = "date" if targets.array.dtype.kind == "M" else "number"
        table.add_numbers(names, targets.floats().reshape(len(targets.array), -1), kind, True)

    def _note_targets(self, targets: Values | None) -> None:
        self.n_outputs_ = len(self._model.targets)
