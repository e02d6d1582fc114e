import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

QUICK = ["--members", 3, "--batch-size", 64, "--epochs", 8]


@pytest.fixture
def table(write, rng):
    a, b = rng.normal(size=(2, 300))
    return write(a=a, b=b, kind=rng.choice(list("pqr"), 300), y=np.sin(2 * a) * b + 0.1 * a)


def best(cli, *words):
    return cli.train(*words, recipe="best")


def test_the_winners_are_shown_saved_and_better_than_standard(cli, table):
    summary = best(cli, table, "--members", 3, "--trials", 8, "--epochs", 15)
    search = summary["search"]
    assert (search["trials"], summary["ending"]) == (8, "trials")
    assert 8 < search["networks"] < 8 * 3  # weak trials were dropped
    assert search["loss"] < search["standard_loss"]
    networks = {name.split(".")[0] for name in load_file("m.saltus") if name.startswith("network")}
    assert len(networks) == 3 * len(search["winners"])
    assert cli.json("inspect", "m.saltus", table)["search"] == search
    assert search["winners"][0]["activation"][0] in cli.run("inspect", "m.saltus").stdout
    assert cli.json("evaluate", "m.saltus", table)["r2"] > summary["validation"]["r2"] > 0.7


def test_trial_0_is_the_standard_ensemble(cli, table):
    assert cli.train(table, *QUICK, recipe="standard")["best_epoch"] == 8
    standard = cli.predict(table)
    best(cli, table, *QUICK, "--trials", 1)
    assert cli.predict(table) == standard


def test_an_odd_member_is_shared_between_threads_without_trace(cli, table):
    models = set()
    for threads in [1, 2]:
        words = ["--members", 3, "--epochs", 3, "--batch-size", 16, "--threads", threads]
        cli.train(table, *words, recipe="standard")
        models.add(Path("m.saltus").read_bytes())
    assert len(models) == 1


def test_threads_leave_no_trace_and_given_options_hold(cli, table):
    models = set()
    for threads in [1, 2]:
        summary = best(cli, table, *QUICK, "--trials", 7, "--dropout", 0.07, "--threads", threads)
        models.add(Path("m.saltus").read_bytes())
    assert len(models) == 1
    assert {(w["dropout"], w["epochs"]) for w in summary["search"]["winners"]} == {(0.07, 8)}


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        (2, ["--class-weight", "balanced"]),
        (3, ["--validation", 0.3]),
        (5, ["--task", "regression", "--loss", "poisson"]),
        (5, ["--task", "regression", "--loss", "quantile", "--quantile", 0.8]),
    ],
)
def test_every_kind_of_task_is_judged(cli, write, x, labels, words):
    y = np.argsort(np.argsort(x)) * labels // len(x)
    search = best(cli, write(x=x, y=y), *QUICK, "--trials", 5, *words)["search"]
    assert 0 < search["loss"] <= search["standard_loss"] * 1.02 < 0.7


def test_a_killed_search_resumes_to_the_same_model(cli, table):
    words = [table, *QUICK, "--trials", 60]
    best(cli, *words, "--checkpoint", "whole")
    model, size = Path("m.saltus").read_bytes(), Path("whole").stat().st_size
    command = [cli.path, "train", *map(str, words), "--target", "y", "--recipe", "best"]
    with subprocess.Popen([*command, "--checkpoint", "cut"], stdout=subprocess.DEVNULL) as run:
        while run.poll() is None and not (
            Path("cut").exists() and Path("cut").stat().st_size > size / 4
        ):
            time.sleep(0.002)
        run.send_signal(signal.SIGKILL)
    Path("cut").write_bytes(Path("cut").read_bytes()[:-5])  # as if killed within a record
    best(cli, *words, "--resume", "cut", "--checkpoint", "cut")
    assert Path("m.saltus").read_bytes() == model
    assert Path("cut").stat().st_size == pytest.approx(size, rel=0.002)  # no fit was done twice
    other = [*command[1:], "-o", "m.saltus", "--resume", "cut", "--seed", 1]
    assert "other rows or settings" in cli.error(*other)


def test_a_time_limit_ends_it_and_the_shortest_still_gives_a_model(cli, table):
    assert best(cli, table, *QUICK, "--time-limit", 0.3)["ending"] == "time_limit"
    summary = best(cli, table, "--time-limit", 1e-9)
    assert "before any trial was whole" in summary["warnings"][-1]
    assert len(cli.predict(table)) == 300


@pytest.mark.parametrize("words", [[], ["--validation", 0.9]])
def test_few_held_out_rows_keep_the_standard_networks(cli, table, words):
    summary = best(cli, table, "--layers", 4, "--epochs", 3, "--trials", 9, *words)
    assert summary["search"]["winners"][0]["trial"] == 0


def test_what_cannot_be_searched_is_said(cli, table):
    assert "no held-out rows" in best(cli, table, *QUICK, "--validation", 0)["warnings"][0]
    words = [table, "--target", "y", *QUICK]
    assert "--trials needs --recipe best" in cli.error("train", *words, "--trials", 2, status=2)
    assert "search of its own" in cli.error("compare", *words, "--recipe", "best", status=2)
    wild = ["--recipe", "best", "--trials", 3, "--optimizer", "sgd", "--learning-rate", 1e9]
    assert "diverged in every trial" in cli.error("train", *words, *wild)
