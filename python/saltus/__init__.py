"""Saltus: backpropagation networks for tables."""

from saltus._core import version as __version__
from saltus._estimators import Classifier, Regressor
from saltus._loading import from_sklearn, load
from saltus._mlp import MLPClassifier, MLPRegressor

__all__ = [
    "Classifier",
    "MLPClassifier",
    "MLPRegressor",
    "Regressor",
    "__version__",
    "from_sklearn",
    "load",
]
