"""Whole calls of `fit` from Python, beside scikit-learn's MLP and beside the library's own time."""

import warnings
from statistics import geometric_mean
from typing import Any

import numpy as np
import sklearn.neural_network
from common import CORES, print_table, seconds
from suite import preparation, tables
from threadpoolctl import threadpool_limits

import saltus


def race(kind: str, X: Any, y: Any, X_test: Any, y_test: Any, **options: Any) -> list[float]:
    """Seconds and score for scikit-learn, at its best thread count, and then for Saltus."""
    theirs = getattr(sklearn.neural_network, kind)(random_state=0, **options)
    ours = getattr(saltus, kind)(random_state=0, **options)

    def two_epochs(threads: int) -> float:
        with threadpool_limits(threads):
            return seconds(lambda: type(theirs)(max_iter=2).fit(X, y))

    with threadpool_limits(min({1, CORES}, key=two_epochs)):
        their_seconds = seconds(lambda: theirs.fit(X, y))
    our_seconds = min(seconds(lambda: ours.fit(X, y)) for _ in range(2))
    return [their_seconds, theirs.score(X_test, y_test), our_seconds, ours.score(X_test, y_test)]


def main(folder: str = "") -> None:
    warnings.simplefilter("ignore")
    random = np.random.default_rng(0)
    X = random.standard_normal((25_000, 20), np.float32)
    y = X[:, 0] * X[:, 1] + X[:, 2] + random.normal(size=len(X)) > 0
    results = {"default, float32": race("MLPClassifier", X[5000:], y[5000:], X[:5000], y[:5000])}
    for table in tables(folder) if folder else []:
        X_train, y_train, X_test, y_test = next(table.splits())
        if table.is_regression:
            y_train, y_test = (
                (part - y_train.mean()) / y_train.std() for part in (y_train, y_test)
            )
        prepare = preparation().fit(X_train).transform
        kind = "MLPRegressor" if table.is_regression else "MLPClassifier"
        results[table.name] = race(kind, prepare(X_train), y_train, prepare(X_test), y_test)
    rows: list[list[object]] = [["Data", "scikit-learn, s", "Score", "Saltus, s", "Score", "Ratio"]]
    for name, figures in results.items():
        rows.append(
            [name, *(f"{figure:.3f}" for figure in figures), f"{figures[0] / figures[2]:.1f}"]
        )
    print_table(rows)
    if folder:
        ratios = [figures[0] / figures[2] for figures in list(results.values())[1:]]
        print(f"Geometric mean over the tables, in float64: {geometric_mean(ratios):.1f}\n")
    for count in [1000, 25_000]:
        model = saltus.Classifier()
        whole = seconds(lambda model=model, count=count: model.fit(X[:count], y[:count]))
        ratio = whole / model.summary_["seconds"]
        print(f"Classifier.fit on {count:,} rows: {ratio:.3f} of the C++ call")
