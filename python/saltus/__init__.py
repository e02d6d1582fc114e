"""Saltus: backpropagation networks for tables."""

from saltus._core import version as __version__
from saltus._estimators import Classifier, Regressor
from saltus._lab import activations, compare
from saltus._loading import from_sklearn, import_json, load
from saltus._mlp import MLPClassifier, MLPRegressor
from saltus._report import Report

__all__ = [
    "Classifier",
    "MLPClassifier",
    "MLPRegressor",
    "Regressor",
    "Report",
    "__version__",
    "activations",
    "compare",
    "from_sklearn",
    "import_json",
    "load",
]
