"""Time and memory stay in proportion to the data."""

import os
import resource
import subprocess

import numpy as np
import pytest


def write_wide(rng, rows, columns, form="%.4f"):
    X = rng.normal(size=(rows, columns)) * (100 if form == "%d" else 1)
    header = ",".join([*(f"x{i}" for i in range(columns)), "y"])
    np.savetxt("t.csv", np.c_[X, X[:, 77]], form, ",", header=header, comments="")


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))


@pytest.mark.capped
@pytest.mark.parametrize("form", ["%.4f", "%d"])
def test_20_000_columns_fit_under_a_memory_cap(cli, rng, form):
    write_wide(rng, 200, 20_000, form)
    one = ["--threads", 1]
    cli.run("describe", "t.csv", *one, preexec_fn=capped)
    train = ["train", "t.csv", "--target", "y", "-o", "m.saltus", *one]
    assert "limit of 100,000,000" in cli.error(*train, status=2, preexec_fn=capped)
    cli.run(*train, "--recipe", "plain", "--layers", 2, "--epochs", 1, preexec_fn=capped)
    cli.run("explain", "m.saltus", "t.csv", *one, preexec_fn=capped)
    cli.run("inspect", "m.saltus", "t.csv", "--report", "r.html", *one, preexec_fn=capped)


def test_the_column_that_matters_is_found_among_many(cli, rng):
    write_wide(rng, 3000, 400)
    cli.train("t.csv", "--layers", "none", "--learning-rate", 0.01)
    first = cli.json("inspect", "m.saltus", "t.csv")["importance"][0]
    assert (first["name"], first["effect"] > 1) == ("x77", True)
    explained = cli.json("explain", "m.saltus", "t.csv", "--row", 2)
    effects = [column["effect"] for column in explained["columns"]]
    assert np.argmax(np.abs(effects)) == 77
    assert sum(effects) == pytest.approx(explained["output"] - explained["typical"], abs=1e-5)


@pytest.mark.capped  # the sanitizers start a thread of their own
@pytest.mark.parametrize(
    "words",
    [
        "inspect m.saltus t.csv",
        "describe t.csv",
        "train t.csv --target y --epochs 1 --report r.html",
    ],
)
def test_one_thread_is_one_thread(cli, rng, words):
    write_wide(rng, 3000, 100)
    cli.train("t.csv", "--epochs", 1, recipe="fast")
    counts = set()
    with subprocess.Popen(
        [cli.path, *words.split(), "--threads", "1"], stdout=subprocess.DEVNULL
    ) as run:
        while run.poll() is None:
            counts.add(len(os.listdir(f"/proc/{run.pid}/task")))
    assert (run.returncode, counts) == (0, {1})
