"""The recipes' error, log loss and time beside default CatBoost and scikit-learn's MLP."""

import time
import warnings
from statistics import geometric_mean
from typing import Any

import numpy as np
from common import CORES, installed, print_table
from sklearn.compose import TransformedTargetRegressor
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from suite import Table, preparation, tables

import saltus

RECIPES = ["standard", "fast"]  # a name such as standard@cuda also sets the device
BEST_SECONDS = 60
PEERS = ["catboost", "sklearn"]


def learner(name: str, table: Table, seed: int) -> Any:
    if name == "catboost":
        import catboost

        texts = list(table.X.select_dtypes(exclude="number"))
        kind = catboost.CatBoostRegressor if table.is_regression else catboost.CatBoostClassifier
        trees = kind(cat_features=texts, thread_count=CORES, verbose=0, allow_writing_files=False)
        return make_pipeline(
            FunctionTransformer(lambda X: X.fillna(dict.fromkeys(texts, ""))), trees
        )
    if name == "sklearn":
        scaled = TransformedTargetRegressor(
            MLPRegressor(random_state=seed), transformer=StandardScaler()
        )
        return make_pipeline(
            preparation(), scaled if table.is_regression else MLPClassifier(random_state=seed)
        )
    recipe, _, device = name.partition("@")
    kind = saltus.Regressor if table.is_regression else saltus.Classifier
    limit = BEST_SECONDS if recipe == "best" else None
    return kind(recipe=recipe, random_state=seed, device=device or None, time_limit=limit)


def trial(name: str, table: Table, seeds: int) -> list[float]:
    """The mean error, log loss and seconds, and the error that the training summary promised."""
    figures, is_own = [], name not in PEERS
    for seed in range(seeds if is_own else 1):
        for X, y, X_test, y_test in table.splits():
            model, start = learner(name, table, seed), time.perf_counter()
            model.fit(X, y)
            taken, loss, promised = time.perf_counter() - start, np.nan, np.nan
            if not table.is_regression:
                loss = log_loss(y_test, model.predict_proba(X_test), labels=model.classes_)
            if is_own:
                scores = model.summary_["validation"]
                promised = (
                    np.sqrt(1 - scores["r2"]) if table.is_regression else 1 - scores["accuracy"]
                )
            figures.append([table.error(model.predict(X_test), y_test), loss, taken, promised])
    return np.mean(figures, axis=0).tolist()


def suite_score(figures: Any) -> str:
    known = [figure + 0.01 for figure in figures if not np.isnan(figure)]
    return f"{geometric_mean(known):.4f}" if known else ""


def main(folder: str, seeds: str = "3", *names: str) -> None:
    warnings.simplefilter("ignore")
    names = names or (*RECIPES, *installed(PEERS))
    results: dict[str, list[list[float]]] = {name: [] for name in names}
    rows: list[list[object]] = [["Table", *names]]
    for table in tables(folder):
        rows.append([table.name])
        for name in names:
            results[name].append(trial(name, table, int(seeds)))
            error, loss, taken, _ = results[name][-1]
            rows[-1].append(f"{error:.4f}" + ("" if np.isnan(loss) else f" / {loss:.3f}"))
            rows[-1][-1] = f"{rows[-1][-1]}, {taken:.2f} s"
    print("Error / log loss on each table's test part.\n")
    print_table(rows)
    rows = [["Learner", "Error", "Log loss", "Seconds", "Error in the training summary"]]
    for name in names:
        errors, losses, times, promises = zip(*results[name], strict=True)
        rows.append(
            [
                name,
                suite_score(errors),
                suite_score(losses),
                f"{sum(times):.1f}",
                suite_score(promises),
            ]
        )
    print_table(rows)
