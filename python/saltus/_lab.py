"""The parts of the activation lab that need no fitted model."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from saltus import _core
from saltus._base import warn
from saltus._estimators import Classifier, Regressor
from saltus._report import Report


def compare(
    estimator: Classifier | Regressor,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    seeds: int = 3,
    sample: int = 4000,
) -> Report:
    """Ranks activations for the estimator's settings, on up to `sample` rows (0 is all).

    The contenders are the estimator's `activation` list, or six common ones.
    """
    table, options = estimator._first_table(X, y, estimator._check_target(y), sample_weight)
    report = Report(*_core.compare(table, options, seeds, sample))
    warn(report["warnings"])
    return report


def activations(*names: str, at: float | Sequence[float] = (), leaky_slope: float = 0.01) -> Report:
    """Describes the named activations, or all; with `at`, evaluates them there."""
    return Report(*_core.describe_activations(names, np.ravel(at).tolist(), leaky_slope))
