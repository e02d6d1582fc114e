"""Every job through every interface, on 100, 10,000 and 1,000,000 rows of 20 numbers.

The last column is the fastest peer or, lacking one, the job's products at the machine's peak.
"""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from common import CALLS, SALTUS, in_turn, print_table, seconds
from contenders import Workload, peak
from sklearn.model_selection import cross_validate

import saltus

EPOCHS = {100: 10, 10_000: 10, 1_000_000: 1}
PLAIN, FAST, STANDARD = (
    Workload(shape, "", 0, 0).operations
    for shape in ["20-128-128-1", "100-96-96-1", "100-128-128-128-1"]
)
Work = Callable[[], object]


def process(*words: object) -> Work:
    return partial(subprocess.run, list(map(str, words)), capture_output=True, check=True)


def best_seconds(work: Work) -> float:
    first = seconds(work)
    return first if first > 1 else min(first, *(seconds(work) for _ in range(2)))


def jobs(count: int, file: Path, saved: Path) -> dict[str, tuple[list[object], Work | None, float]]:
    """Each one's command, its Python call, and its operations. The model is a `standard` one."""
    X = np.random.default_rng(0).standard_normal((count, 20), np.float32)
    y = X[:, 0] * X[:, 1] + X[:, 2] > 0
    pl.DataFrame(X, [f"column_{i + 1}" for i in range(20)]).with_columns(y=y).write_csv(file)
    epochs, members = EPOCHS[count], 10 if count < 6000 else 5
    training = [file, "--target", "y", "--epochs", epochs, "--recipe"]
    passes, forward = epochs * count, members * STANDARD / 2.85
    model = saltus.Classifier(epochs=1).fit(X[:10_000], pd.Series(y[:10_000], name="y"))
    model.save(saved)
    found = {"read": (["describe", file], None, np.nan)}
    for recipe, operations in {
        "plain": 0.9 * PLAIN,
        "fast": 0.9 * FAST,
        "standard": (members - 1) * STANDARD,
        "best": np.nan,
    }.items():
        trials = {"trials": 2} if recipe == "best" else {}
        fit = partial(saltus.Classifier(recipe=recipe, epochs=epochs, **trials).fit, X, y)
        words = ["train", *training, recipe, *(f"--trials={n}" for n in trials.values())]
        found[recipe] = ([*words, "-o", f"{saved}.new"], fit, passes * operations)
    plain = saltus.Classifier(recipe="plain", epochs=epochs)
    compare = partial(saltus.compare, plain, X, y)
    return found | {
        "cv": (
            ["cv", *training, "plain"],
            partial(cross_validate, plain, X, y),
            3.6 * passes * PLAIN,
        ),
        "compare": (
            ["compare", *training, "plain"],
            compare,
            24 * epochs * min(count, 4000) * PLAIN,
        ),
        "predict": (["predict", saved, file], partial(model.predict, X), count * forward),
        "inspect": (
            ["inspect", saved, file],
            partial(model.inspect, X, y),
            (count + 21 * min(count, 2000)) * forward,
        ),
        "export": (
            ["export", saved, "-o", f"{saved}.onnx"],
            partial(model.export, f"{saved}.onnx"),
            np.nan,
        ),
        "load": (["inspect", saved], partial(saltus.load, saved), np.nan),
    }


def start_up(file: Path, saved: Path) -> None:
    one = file.with_name("one.csv")
    pl.read_csv(file, n_rows=1).write_csv(one)
    python = partial(process, sys.executable, "-c")
    times = in_turn(
        {
            "saltus --version": process(SALTUS, "--version"),
            "saltus predict, one row": process(SALTUS, "predict", saved, one),
        },
        100,
    )
    times |= in_turn(
        {
            f"import {name}": python(f"import {name}")
            for name in ["saltus", "sklearn.neural_network"]
        }
    )
    print_table([["Whole process", "ms"], *([name, f"{t * 1e3:.1f}"] for name, t in times.items())])


def main(*counts: str) -> None:
    warnings.simplefilter("ignore")
    most = peak()
    table: list[list[object]] = [
        ["Job, ms", "Rows", "Command line", "Python", "C++", "Peer or peak"]
    ]
    with tempfile.TemporaryDirectory() as folder:
        file, saved = Path(folder, "t.csv"), Path(folder, "m")
        for count in map(int, counts or EPOCHS):
            for job, (words, call, operations) in jobs(count, file, saved).items():
                times = [
                    best_seconds(process(SALTUS, *words)),
                    best_seconds(call) if call else np.nan,
                ]
                times.append(
                    float(subprocess.check_output([CALLS, job, file, saved, str(EPOCHS[count])]))
                )
                readers = [pd.read_csv, pl.read_csv] if job == "read" else []
                times.append(
                    min(
                        (best_seconds(partial(r, file)) for r in readers), default=operations / most
                    )
                )
                table.append(
                    [job, f"{count:,}", *("" if np.isnan(t) else f"{t * 1e3:,.1f}" for t in times)]
                )
        print_table(table)
        start_up(file, saved)
