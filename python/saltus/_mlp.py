"""Replacements for scikit-learn's MLPClassifier and MLPRegressor."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import neural_network
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import accuracy_score, r2_score
from sklearn.preprocessing import LabelBinarizer
from sklearn.utils import column_or_1d, compute_sample_weight
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import type_of_target, unique_labels
from sklearn.utils.validation import check_is_fitted, validate_data
from typing_extensions import Self

from saltus import _core
from saltus._mlp_fitting import Perceptron
from saltus._threads import lock_of

ADDED_CONSTRAINTS = {
    "activation": [StrOptions({"logistic", *_core.hidden_activations})],
    "dropout": [Interval(Real, 0, 1, closed="left")],
}
ACCEPTED = {"accept_sparse": "csr", "dtype": (np.float64, np.float32)}


def _checked(mlp: Perceptron, X: Any, y: Any, **checks: bool) -> tuple[Any, Any]:
    X, y = validate_data(mlp, X, y, multi_output=True, **ACCEPTED, **checks)
    return X, column_or_1d(y, warn=True) if y.ndim == 2 and y.shape[1] == 1 else y


def _outputs(mlp: Perceptron, X: Any) -> NDArray[Any]:
    check_is_fitted(mlp, "coefs_")
    return mlp._outputs(validate_data(mlp, X, reset=False, **ACCEPTED))


@dataclass(eq=False, repr=False)
class MLPClassifier(ClassifierMixin, Perceptron):
    """scikit-learn's MLPClassifier, on Saltus's engine.

    It adds every Saltus activation, `class_weight`, `dropout` and, with `early_stopping`,
    `validation_loss_curve_`.
    """

    hidden_layer_sizes: int | Sequence[int] = (100,)
    activation: str = "relu"
    _: KW_ONLY
    class_weight: str | Mapping[Any, float] | None = None

    loss = "log_loss"
    _parameter_constraints = {
        **neural_network.MLPClassifier._parameter_constraints,
        **ADDED_CONSTRAINTS,
        "class_weight": [StrOptions({"balanced"}), dict, None],
    }

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Trains anew, or from the present weights with `warm_start`."""
        if not self.warm_start:
            self.__dict__.pop("_binarizer", None)
        return super().fit(X, y, sample_weight)

    @available_if(Perceptron._is_stochastic)
    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None, classes: Any = None) -> Self:
        """One epoch. The first call must list all the `classes`."""
        if self.class_weight == "balanced":
            raise ValueError("partial_fit cannot balance classes chunk by chunk. Pass a dict.")
        with lock_of(self):
            self._check_classes(y, classes)
            return self._fit(X, y, sample_weight, incremental=True)

    def _check_classes(self, y: Any, classes: Any) -> None:
        if not hasattr(self, "_binarizer"):
            if classes is None:
                raise ValueError("classes must be passed on the first call to partial_fit.")
            self._learn_classes(y if type_of_target(y).startswith("multilabel") else classes)
        elif classes is not None and not np.array_equal(unique_labels(classes), self.classes_):
            raise ValueError(f"`classes={classes!r}` is not the same as before: {self.classes_!r}")

    def predict(self, X: Any) -> NDArray[Any]:
        return self._labels(_outputs(self, X))

    def predict_proba(self, X: Any) -> NDArray[Any]:
        outputs = _outputs(self, X)
        return np.hstack([1 - outputs, outputs]) if self.n_outputs_ == 1 else outputs

    def predict_log_proba(self, X: Any) -> NDArray[Any]:
        logs: NDArray[Any] = np.log(self.predict_proba(X))
        return logs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _learn_classes(self, y: Any) -> None:
        self._binarizer = LabelBinarizer().fit(y)
        self.classes_ = self._binarizer.classes_

    def _labels(self, outputs: NDArray[Any]) -> NDArray[Any]:
        labels: NDArray[Any] = self._binarizer.inverse_transform(outputs)
        return labels

    def _prepare(self, X: Any, y: Any, *, first: bool) -> tuple[Any, NDArray[Any]]:
        X, y = _checked(self, X, y, reset=first)
        if not hasattr(self, "_binarizer"):
            self._learn_classes(y)
        elif self.warm_start and set(seen := unique_labels(y)) != set(self.classes_):
            raise ValueError(
                "warm_start can only be used where `y` has the same classes as in the previous "
                f"call to fit. Previously got {self.classes_}, `y` has {seen}"
            )
        elif len(new := np.setdiff1d(unique_labels(y), self.classes_)):
            raise ValueError(
                f"`y` has classes not in `self.classes_`: {new} beside {self.classes_}."
            )
        self.out_activation_ = "softmax" if self._binarizer.y_type_ == "multiclass" else "logistic"
        return X, self._binarizer.transform(y).astype(bool)

    def _row_weights(self, y: NDArray[Any], weights: NDArray[Any] | None) -> NDArray[Any] | None:
        if self.class_weight is None:
            return weights
        if self._binarizer.y_type_.startswith("multilabel"):
            raise ValueError("class_weight needs a binary or multiclass target.")
        labels = self._labels(y.astype(np.int8))
        factors = self.class_weight
        if isinstance(factors, Mapping):
            if unknown := set(factors) - set(self.classes_):
                raise ValueError(
                    f"class_weight names {unknown}, which are not among {self.classes_}."
                )
            factors = {label: factors.get(label, 1.0) for label in np.unique(labels).tolist()}
        own: NDArray[Any] = compute_sample_weight(factors, labels)
        return own if weights is None else own * weights

    def _score(self, y: NDArray[Any], outputs: NDArray[Any], weights: Any) -> float:
        return float(
            accuracy_score(
                self._labels(y.astype(np.int8)), self._labels(outputs), sample_weight=weights
            )
        )


@dataclass(eq=False, repr=False)
class MLPRegressor(RegressorMixin, Perceptron):
    """scikit-learn's MLPRegressor, on Saltus's engine.

    It adds every Saltus activation, `dropout` and, with `early_stopping`,
    `validation_loss_curve_`.
    """

    loss: str = "squared_error"
    hidden_layer_sizes: int | Sequence[int] = (100,)
    activation: str = "relu"

    _parameter_constraints = {
        **neural_network.MLPRegressor._parameter_constraints,
        **ADDED_CONSTRAINTS,
    }

    @available_if(Perceptron._is_stochastic)
    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """One epoch."""
        with lock_of(self):
            return self._fit(X, y, sample_weight, incremental=True)

    def predict(self, X: Any) -> NDArray[Any]:
        outputs = _outputs(self, X)
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs

    def _prepare(self, X: Any, y: Any, *, first: bool) -> tuple[Any, NDArray[Any]]:
        X, y = _checked(self, X, y, reset=first, y_numeric=True)
        if self.loss == "poisson" and (y < 0).any():
            row = np.argwhere(y < 0)[0][0]
            raise ValueError(
                f"The Poisson loss needs targets of 0 or more, but y[{row}] is {y[row]}."
            )
        self.out_activation_ = "exp" if self.loss == "poisson" else "identity"
        return X, y.reshape(len(y), -1)

    def _score(self, y: NDArray[Any], outputs: NDArray[Any], weights: Any) -> float:
        return float(r2_score(y, outputs, sample_weight=weights))
