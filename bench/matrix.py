"""Every job through every interface, on 100, 10,000 and 1,000,000 rows.

One table has 20 numbers and two classes, and the other numbers, a category and a text. The last
column is the fastest peer or, lacking one, the job's products at the machine's peak.
"""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from itertools import product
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
Jobs = dict[str, tuple[list[object], Work | None, float]]  # a command, a Python call, operations


def process(*words: object) -> Work:
    return partial(subprocess.run, list(map(str, words)), capture_output=True, check=True)


def best_seconds(work: Work) -> float:
    first = seconds(work)
    return first if first > 1 else min(first, *(seconds(work) for _ in range(2)))


def number_jobs(count: int, file: Path, saved: Path) -> Jobs:
    """The saved model is a `standard` one."""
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


def mixed_jobs(count: int, file: Path, saved: Path) -> Jobs:
    random = np.random.default_rng(1)
    X = pd.DataFrame(random.standard_normal((count, 10)).round(4)).add_prefix("x")
    shops, words = random.integers(200, size=count), random.integers(500, size=(count, 4))
    X["shop"] = [f"shop {shop}" for shop in shops]
    X["note"] = [f"w{a} w{b} w{c} w{d}" for a, b, c, d in words]
    y = (
        X.x1 + X.x2 * X.x3 + shops % 5 + (words % 7 == 0).sum(1) + random.normal(size=count)
    ).rename("y")
    pl.from_pandas(X.assign(y=y)).write_csv(file)
    X.assign(y=y).to_parquet(parquet := file.with_suffix(".parquet"))
    pl.from_pandas(X).write_csv(unlabelled := file.with_name("new.csv"))
    model = saltus.Regressor(epochs=3).fit(X[:10_000], y[:10_000])
    model.save(saved)
    learner = partial(saltus.Regressor, epochs=EPOCHS[count])
    train = ["train", file, "--target", "y", "--epochs", EPOCHS[count], "-o", f"{saved}.new"]
    output = ["-o", file.with_name("out.csv"), "--force"]
    found = {
        "mixed": (train, partial(learner().fit, X, y)),
        "monotone": ([*train, "--monotone=x1=+"], partial(learner(monotone={"x1": 1}).fit, X, y)),
        "streamed": ([*train, "--memory=100MB"], partial(learner(memory="100MB").fit, file, "y")),
        "parquet": (["predict", saved, parquet, *output], partial(model.predict, parquet)),
        "interval": (
            ["predict", saved, file, "--interval=0.9", *output],
            partial(model.predict_interval, X),
        ),
        "groups": (
            ["evaluate", saved, file, "--by=shop"],
            partial(model.evaluate, X, y, by="shop"),
        ),
        "drift": (["inspect", saved, unlabelled], partial(model.inspect, X)),
        "distill": (["distill", saved, file, "-o", f"{saved}.new"], partial(model.distill, X)),
    }
    if count <= 10_000:
        found["reasons"] = (["explain", saved, file, *output], partial(model.contributions, X))
    return {job: (words, call, np.nan) for job, (words, call) in found.items()}


def job_row(
    job: str, words: list[object], call: Work | None, table: Path, saved: Path, count: int
) -> list[float]:
    """Seconds through the command line, Python and C++, which reads no Parquet."""
    own = table.with_name("new.csv") if job == "drift" else table
    native = [CALLS, job, own, saved, str(EPOCHS[count])]
    return [
        best_seconds(process(SALTUS, *words)),
        best_seconds(call) if call else np.nan,
        float(subprocess.check_output(native)) if job != "parquet" else np.nan,
    ]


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
            for name in ["saltus", "numpy", "saltus; saltus.Classifier", "sklearn.neural_network"]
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
        for count, jobs in product(map(int, counts or EPOCHS), [mixed_jobs, number_jobs]):
            for job, (words, call, operations) in jobs(count, file, saved).items():
                times = job_row(job, words, call, file, saved, count)
                readers = [pd.read_csv, pl.read_csv] if job == "read" else []
                peers = (best_seconds(partial(reader, file)) for reader in readers)
                times.append(min(peers, default=operations / most))
                figures = ("" if np.isnan(t) else f"{t * 1e3:,.1f}" for t in times)
                table.append([job, f"{count:,}", *figures])
        print_table(table)
        start_up(file, saved)
