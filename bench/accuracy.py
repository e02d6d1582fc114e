"""The recipes' error and time beside default CatBoost's. docs/recipes.md gives the method.

The folder's manifest.json lists each table's name, file, target and task, and perhaps its kind and
which columns are categories, text or dates.
"""

import json
import time
import warnings
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import pandas as pd
from common import CORES, installed, print_table
from sklearn.metrics import roc_auc_score

import saltus

RECIPES = ["standard", "fast"]  # a name such as standard@cuda also sets the device
BEST_SECONDS = 60
Entry = dict[str, Any]


def read(folder: str, entry: Entry) -> tuple[Any, Any]:
    X = pd.read_csv(
        Path(folder, entry["file"]),
        dtype=dict.fromkeys(entry.get("categories", []), str),
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    )
    y = X.pop(entry["target"]).to_numpy(float if entry["task"] == "regression" else str)
    return X, y


def held_out_parts(entry: Entry, rows: int) -> list[Any]:
    """As masks: the last third, or fifth of a series; of a small table, three parts in turn."""
    from_end = np.arange(rows)[::-1] // (rows // (5 if entry.get("kind") == "time" else 3))
    return [from_end == part for part in range(3 if rows < 2500 else 1)]


def catboost_for(entry: Entry, X: Any) -> tuple[Any, Any]:
    """The model, and the table as its manual asks: dates in parts, and no blanks in text."""
    import catboost

    X = X.copy()
    for name, form in entry.get("dates", {}).items():
        dates = pd.to_datetime(X.pop(name), format=form, utc=True).dt
        for unit in ["year", "month", "day", "weekday", "hour"]:
            X[f"{name} {unit}"] = getattr(dates, unit)
    strings = list(X.select_dtypes(exclude=["number", "bool"]))
    X[strings] = X[strings].fillna("?").astype(object)
    is_regression = entry["task"] == "regression"
    model = (catboost.CatBoostRegressor if is_regression else catboost.CatBoostClassifier)(
        cat_features=[name for name in strings if name not in entry.get("text", [])],
        text_features=entry.get("text"),
        thread_count=CORES,
        verbose=0,
        allow_writing_files=False,
    )
    return model, X


def saltus_for(entry: Entry, name: str, seed: int) -> Any:
    recipe, _, device = name.partition("@")
    return (saltus.Regressor if entry["task"] == "regression" else saltus.Classifier)(
        recipe=recipe,
        category=entry.get("categories"),
        random_state=seed,
        device=device or None,
        time_limit=BEST_SECONDS if recipe == "best" else None,
    )


def error_of(model: Any, X: Any, y: Any) -> float:
    """RMSE; one minus the AUC for two classes; log loss for more."""
    if y.dtype == float:
        return float(np.sqrt(np.mean((model.predict(X) - y) ** 2)))
    chances, classes = model.predict_proba(X), np.array(model.classes_, str)
    if len(classes) == 2:
        return float(1 - roc_auc_score(y == classes[1], chances[:, 1]))
    return float(-np.log(np.maximum(chances.sum(1, where=y[:, None] == classes), 1e-7)).mean())


def printed_error(model: Any) -> float:
    scores = model.summary_["validation"]
    if "rmse" in scores:
        return float(scores["rmse"])
    return float(1 - scores["auc"] if len(model.classes_) == 2 else scores["log_loss"])


def trial(name: str, entry: Entry, X: Any, y: Any, seeds: int) -> list[float]:
    """The mean test error, seconds to fit, and error that training printed."""
    figures, is_own = [], name != "catboost"
    for seed in range(seeds if is_own else 1):
        for test in held_out_parts(entry, len(y)):
            model, cells = (saltus_for(entry, name, seed), X) if is_own else catboost_for(entry, X)
            start = time.perf_counter()
            model.fit(cells[~test], y[~test])
            taken = time.perf_counter() - start
            error = error_of(model, cells[test], y[test])
            figures.append([error, taken, printed_error(model) if is_own else np.nan])
    return [float(mean) for mean in np.mean(figures, axis=0)]


def main(folder: str, seeds: str = "3", *names: str) -> None:
    warnings.simplefilter("ignore")
    learners = [*(names or RECIPES), *installed(["catboost"])]
    rows: list[list[object]] = [["Table", *learners]]
    figures = []
    for entry in json.loads(Path(folder, "manifest.json").read_text()):
        X, y = read(folder, entry)
        figures.append([trial(name, entry, X, y, int(seeds)) for name in learners])
        rows.append([entry["name"], *(f"{own[0]:.5g}, {own[1]:.2f} s" for own in figures[-1])])
    print_table(rows)
    errors, times, printed = np.transpose(figures)  # each is [learners, tables]
    rows = [["Learner", f"Error over {learners[-1]}'s", "Won", "Seconds", "Printed over test"]]
    for i, name in enumerate(learners):
        ratios = errors[i] / errors[-1]
        score = geometric_mean(ratios.clip(2 / 3, 3 / 2))
        honesty = np.exp(np.log(printed[i] / errors[i]).mean())
        rows.append(
            [name, f"{score:.3f}", sum(ratios < 1), f"{sum(times[i]):.1f}", f"{honesty:.3f}"]
        )
    print_table(rows)
