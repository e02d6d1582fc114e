"""Intervals, monotone columns, exposure and contributions, beside LightGBM's.

The folder is as for the accuracy benchmark. docs/performance.md gives the method.
"""

import json
import warnings
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import pandas as pd
from accuracy import Entry, catboost_for, error_of, held_out_parts, read, saltus_for
from common import in_turn, installed, print_table
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import PoissonRegressor
from sklearn.metrics import mean_poisson_deviance
from sklearn.preprocessing import OneHotEncoder, SplineTransformer

LEVEL = 0.9
MONOTONE = {
    "credit_card_default": {"LIMIT_BAL": -1, "PAY_AMT1": -1, "PAY_AMT2": -1, "PAY_0": 1},
    "healthcare_insurance": {"age": 1, "bmi": 1, "children": 1},
    "be_mtpl_claims": {"expo": 1, "bm": 1, "power": 1},
    "qsar_fish": {"MLOGP": 1, "SM1_Dz(Z)": 1, "GATS1i": -1},
    "fitness_club": {"months_as_member": 1},
    "bank_churn": {"CreditScore": -1, "IsActiveMember": -1},
}
EXPOSURES = {"be_mtpl_claims": "expo"}


def for_lightgbm(entry: Entry, X: Any) -> Any:
    X = catboost_for(entry, X)[1].drop(columns=entry.get("text", []))
    X = X.astype(dict.fromkeys(X.select_dtypes(object), "category"))
    return X.set_axis([f"c{i}" for i in range(X.shape[1])], axis=1)


def conformal_quantiles(X: Any, y: Any, X_test: Any) -> Any:
    """Two quantile models on three quarters of the rows, widened to fit the last quarter."""
    from lightgbm import LGBMRegressor

    cut = 3 * len(y) // 4
    models = [
        LGBMRegressor(objective="quantile", alpha=share, verbose=-1).fit(X[:cut], y[:cut])
        for share in [(1 - LEVEL) / 2, (1 + LEVEL) / 2]
    ]
    lower, upper = (model.predict(X[cut:]) for model in models)
    misses = np.maximum(lower - y[cut:], y[cut:] - upper)
    margin = np.quantile(misses, LEVEL * (1 + 1 / len(misses)), method="higher")
    return np.column_stack([model.predict(X_test) for model in models]) + [-margin, margin]


def interval_score(bounds: Any, y: Any) -> float:
    misses = np.maximum(bounds[:, 0] - y, 0) + np.maximum(y - bounds[:, 1], 0)
    return float(np.mean(bounds[:, 1] - bounds[:, 0] + 2 / (1 - LEVEL) * misses))


def interval_figures(entry: Entry, X: Any, y: Any, test: Any, recipe: str) -> list[float]:
    """The coverage, the same in each quarter of the predictions, and both interval scores."""
    model = saltus_for(entry, recipe, 0).fit(X[~test], y[~test])
    bounds = model.predict_interval(X[test], LEVEL)
    covered = (bounds[:, 0] <= y[test]) & (y[test] <= bounds[:, 1])
    quarters = np.array_split(covered[np.argsort(model.predict(X[test]))], 4)
    cells = for_lightgbm(entry, X)
    theirs = conformal_quantiles(cells[~test], y[~test], cells[test])
    scores = [interval_score(own, y[test]) for own in (bounds, theirs)]
    return [covered.mean(), *map(np.mean, quarters), *scores]


def intervals(tables: list[tuple[Entry, Any, Any]], recipe: str) -> None:
    rows: list[list[object]] = [["Table", "Covered", "In each quarter", "Score over LightGBM's"]]
    shuffled = []
    for entry, X, y in (table for table in tables if table[0]["task"] == "regression"):
        parts = [interval_figures(entry, X, y, t, recipe) for t in held_out_parts(entry, len(y))]
        *shares, ours, theirs = np.mean(parts, axis=0)
        rows.append(
            [entry["name"], f"{shares[0]:.3f}", np.round(shares[1:], 3), f"{ours / theirs:.3f}"]
        )
        shuffled += [[*shares, ours / theirs]] if entry.get("kind") != "time" else []
    means, ratio = np.mean(shuffled, axis=0), geometric_mean(row[-1] for row in shuffled)
    print_table([*rows, ["All but series", f"{means[0]:.3f}", means[1:5].round(3), f"{ratio:.3f}"]])


def monotone(tables: list[tuple[Entry, Any, Any]], recipe: str) -> None:
    import lightgbm

    rows: list[list[object]] = [["Error", "Free", "Monotone", "LightGBM, monotone"]]
    for entry, X, y in (table for table in tables if table[0]["name"] in MONOTONE):
        signs = MONOTONE[entry["name"]]
        kind = lightgbm.LGBMRegressor if y.dtype == float else lightgbm.LGBMClassifier
        learners = [
            (saltus_for(entry, recipe, 0), X),
            (saltus_for(entry, recipe, 0).set_params(monotone=signs), X),
            (
                kind(monotone_constraints=[signs.get(c, 0) for c in X], verbose=-1),
                for_lightgbm(entry, X),
            ),
        ]
        errors = [
            [error_of(model.fit(cells[~t], y[~t]), cells[t], y[t]) for model, cells in learners]
            for t in held_out_parts(entry, len(y))
        ]
        rows.append([entry["name"], *(f"{error:.5g}" for error in np.mean(errors, axis=0))])
    print_table(rows)


def exposure(tables: list[tuple[Entry, Any, Any]], recipe: str) -> None:
    from lightgbm import LGBMRegressor

    rows: list[list[object]] = [["Poisson deviance", "Saltus", "GLM with splines", "LightGBM"]]
    for entry, X, y in (table for table in tables if table[0]["name"] in EXPOSURES):
        name, test = EXPOSURES[entry["name"]], held_out_parts(entry, len(y))[0]
        years, rest = X[name].to_numpy(), X.drop(columns=name)
        ours = saltus_for(entry, recipe, 0).set_params(exposure=name).fit(X[~test], y[~test])
        terms = make_column_transformer(
            (SplineTransformer(n_knots=3), make_column_selector(dtype_include="number")),
            remainder=OneHotEncoder(min_frequency=100, sparse_output=False),
        ).fit_transform(rest)
        counts = [ours.predict(X[test])]
        for model, cells in [
            (PoissonRegressor(alpha=1e-3, max_iter=1000), terms),
            (LGBMRegressor(objective="poisson", verbose=-1), for_lightgbm(entry, rest)),
        ]:
            model.fit(cells[~test], (y / years)[~test], sample_weight=years[~test])
            counts.append(model.predict(cells[test]) * years[test])
        rows.append([entry["name"], *(f"{mean_poisson_deviance(y[test], c):.5f}" for c in counts)])
    print_table(rows)


def contributions(tables: list[tuple[Entry, Any, Any]], recipe: str) -> None:
    rows: list[list[object]] = [["Contributions", "Columns", "Networks", "ms a row"]]
    for entry, X, y in (table for table in tables if 20 <= table[1].shape[1] <= 30):
        model = saltus_for(entry, recipe, 0).fit(X, y)
        some = pd.concat([X] * 2)[:1000]
        taken = in_turn({0: partial(model.contributions, some)})[0]
        rows.append([entry["name"], X.shape[1], model.inspect()["networks"], f"{taken:.2f}"])
    print_table(rows)


def main(folder: str, recipe: str = "standard", *parts: str) -> None:
    warnings.simplefilter("ignore")
    if len(installed(["lightgbm", "catboost"])) < 2:
        return
    entries = json.loads(Path(folder, "manifest.json").read_text())
    tables = [(entry, *read(folder, entry)) for entry in entries]
    for part in [intervals, monotone, exposure, contributions]:
        if not parts or part.__name__ in parts:
            part(tables, recipe)
