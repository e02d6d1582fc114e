"""Saltus: backpropagation networks for tables."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from saltus._core import version as __version__

if TYPE_CHECKING:
    from saltus._estimators import Classifier, Regressor
    from saltus._lab import activations, compare
    from saltus._loading import from_sklearn, import_json, load
    from saltus._mlp import MLPClassifier, MLPRegressor
    from saltus._report import Report
    from saltus._sources import File

__all__ = [
    "Classifier",
    "File",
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


def __getattr__(name: str) -> Any:
    """Imports on first use, so that the command line need not wait for scikit-learn."""
    if name in __all__:
        for module in ("_report", "_sources", "_estimators", "_lab", "_loading", "_mlp"):
            if found := vars(import_module(f"saltus.{module}")).get(name):
                return globals().setdefault(name, found)
    raise AttributeError(f"module 'saltus' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
