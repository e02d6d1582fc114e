"""Distilled models and one-row frames beside CatBoost.

With a folder, as for the accuracy benchmark, it gives the distilled models' error there instead.
"""

import json
import tempfile
import warnings
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from accuracy import error_of, held_out_parts, read, saltus_for
from common import CORES, in_turn, installed, print_table
from prediction import best_call

import saltus


def accuracy(folder: str, *names: str) -> None:
    rows: list[list[object]] = [["Table", "Error over the teacher's", "Seconds"]]
    ratios = []
    for entry in json.loads(Path(folder, "manifest.json").read_text()):
        if names and entry["name"] not in names:
            continue
        X, y = read(folder, entry)
        test = held_out_parts(entry, len(y))[0]
        teacher = saltus_for(entry, "standard", 0).fit(X[~test], y[~test])
        student = teacher.distill(X[~test])
        ratios.append(error_of(student, X[test], y[test]) / error_of(teacher, X[test], y[test]))
        rows.append([entry["name"], f"{ratios[-1]:.3f}", f"{student.summary_['seconds']:.1f}"])
    print_table([*rows, ["Geometric mean", f"{geometric_mean(ratios):.3f}", ""]])


def learners(X: Any, y: Any) -> dict[str, Any]:
    from catboost import CatBoostClassifier

    texts = list(X.select_dtypes(exclude="number")) if hasattr(X, "iloc") else []
    peer = CatBoostClassifier(
        verbose=0, allow_writing_files=False, thread_count=CORES, cat_features=texts
    )
    teacher = saltus.Classifier().fit(X, y)
    return {"CatBoost": peer.fit(X, y), "standard": teacher, "distilled": teacher.distill(X)}


def labels_for(X: Any) -> Any:
    noise = np.random.default_rng(1).normal(size=len(X))
    return X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2]) + X[:, 3:8].sum(1) / 2 + noise > 0


def many_rows() -> None:
    rows: list[list[object]] = [
        ["A million rows, ms", "CatBoost", "standard", "distilled", "Ratio", "Header"]
    ]
    for columns in [10, 20, 30]:
        X = np.random.default_rng(0).standard_normal((1_000_000, columns), np.float32)
        models = learners(X[:20_000], labels_for(X[:20_000]))
        times = in_turn({name: partial(m.predict_proba, X) for name, m in models.items()})
        with tempfile.TemporaryDirectory() as folder:
            size = (
                models["distilled"]
                .export(Path(folder, "m.h"))[0]
                .split("needs ")[1]
                .split(" of")[0]
            )
        ratio = f"{times['CatBoost'] / times['distilled']:.2f}"
        rows.append(
            [f"{columns} columns", *(f"{t * 1e3:.0f}" for t in times.values()), ratio, size]
        )
    print_table(rows)


def one_row() -> None:
    rows: list[list[object]] = [["One row, µs", "CatBoost", "standard", "distilled"]]
    numbers = np.random.default_rng(0).standard_normal((10_000, 20))
    frame = pd.DataFrame(numbers).add_prefix("x")
    words = {
        f"x{c}": pd.cut(numbers[:, c], 5, labels=list("abcde")).astype(str) for c in range(15, 20)
    }
    for kind, X in [("20 numbers", frame), ("15 numbers, 5 categories", frame.assign(**words))]:
        models = learners(X, labels_for(numbers))
        for library, row in [("pandas", X[:1].copy()), ("Polars", pl.from_pandas(X[:1]))]:
            times = (best_call(partial(m.predict_proba, row), 200) for m in models.values())
            rows.append([f"{library}, {kind}", *(f"{t * 1e6:.0f}" for t in times)])
    print_table(rows)


def main(*words: str) -> None:
    warnings.simplefilter("ignore")
    if words:
        accuracy(*words)
    elif installed(["catboost"]):
        many_rows()
        one_row()
