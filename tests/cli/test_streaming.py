"""Training on more rows than --memory holds, and going on with --continue."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import saltus

SMALL = ["--memory", "50MB"]  # which holds some 14,000 of these rows
ROWS = 80_000


def smooth(rng, rows):
    frame = pd.DataFrame(rng.normal(size=(rows, 8)).round(4), columns=list("abcdefgh"))
    return frame.assign(
        y=(np.sin(2 * frame.a) + frame.b * frame.c + rng.normal(0, 0.3, rows)).round(4)
    )


def wide(rng, rows):
    """Its encoded rows go to disk."""
    frame = smooth(rng, rows)
    return frame.assign(**{f"x{i}": rng.integers(0, 999, rows) / 8 for i in range(40)})


@pytest.mark.parametrize("recipe", ["plain", "fast", "standard", "best"])
def test_a_sorted_file_streams_as_well_as_a_mixed_one_trains_in_memory(cli, rng, recipe):
    frame = smooth(rng, ROWS)
    frame.to_csv("mixed.csv", index=False)
    frame.sort_values("y").assign(n=range(ROWS)).to_csv("sorted.csv", index=False)
    smooth(rng, 20_000).to_csv("new.csv", index=False)
    words = ["--layers", "32,32", "--epochs", 8, *["--trials", 2] * (recipe == "best")]
    cli.train("mixed.csv", *words, recipe=recipe)
    whole = cli.json("evaluate", "m.saltus", "new.csv")["rmse"]
    summary = cli.train("sorted.csv", *words, *SMALL, recipe=recipe)
    assert summary["rows"] == ROWS
    assert summary["validation"]["rows"] < 25_000
    assert [column["name"] for column in summary["ignored"]] == ["n"]
    assert cli.json("evaluate", "m.saltus", "new.csv")["rmse"] < 1.04 * whole


def test_a_file_a_pipe_parquet_and_a_frame_stream_to_the_same_model(cli, rng):
    frame = wide(rng, ROWS)
    frame.loc[::7, "y"] = np.nan
    frame.to_csv("t.csv", index=False)
    frame.to_parquet("t.parquet", row_group_size=7777)
    frame[:50].to_csv("new.csv", index=False)
    words = [*SMALL, "--epochs", 1, "--layers", 8]
    assert cli.train("t.csv", *words, recipe="fast")["rows_without_target"] == len(frame[::7])
    model, predictions = Path("m.saltus").read_bytes(), cli.numbers("new.csv")
    cli.train("t.parquet", *words, "--threads", 1, recipe="fast")
    assert Path("m.saltus").read_bytes() == model
    piped = ["train", "-", "--target", "y", "--recipe", "fast", "-o", "m.saltus", *words]
    cli.run(*piped, input=Path("t.csv").read_text())
    assert Path("m.saltus").read_bytes() == model
    with pytest.warns(UserWarning, match="missing target"):
        fitted = saltus.Regressor(recipe="fast", memory="50MB", epochs=1, layers=8).fit(frame, "y")
    np.testing.assert_allclose(fitted.predict(frame[:50]), predictions, atol=1e-6)


def test_rows_that_a_sample_would_miss_still_count(cli, rng):
    frame = smooth(rng, ROWS)
    labels = np.full(ROWS, "usual", object)
    labels[[11, 70_002]] = ["rare", "rarer"]
    frame.assign(y=labels).to_csv("t.csv", index=False)
    cli.train("t.csv", *SMALL, "--epochs", 1, recipe="fast")
    assert saltus.load("m.saltus").classes_.tolist() == ["rare", "rarer", "usual"]
    frame.assign(y=frame.y.mask(frame.index == 70_002, 6e8)).to_csv("t.csv", index=False)
    assert "t.csv:70004" in cli.error("train", "t.csv", "--target", "y", *SMALL)
    frame.assign(a=frame.a.astype(object).mask(frame.index == 70_002, "big")).to_csv(
        "t.csv", index=False
    )
    assert "t.csv:70004" in cli.error("train", "t.csv", "--target", "y", *SMALL, "--epochs", 1)


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_code_is_learned_from_all_its_rows_and_honestly(cli, rng, shuffled):
    effects = rng.normal(size=9000)

    def coded(name, rows):
        shop = np.sort(rng.integers(0, len(effects), rows))
        y = effects[shop] + rng.normal(0, 0.5, rows)
        columns = {"shop": [f"s{i}" for i in shop], "x": rng.normal(size=rows)}
        pd.DataFrame(columns | {"y": rng.permutation(y) if shuffled else y}).to_csv(
            name, index=False
        )
        return name

    printed = cli.train(coded("t.csv", 150_000), *SMALL, recipe="fast")["validation"]["r2"]
    tested = cli.json("evaluate", "m.saltus", coded("new.csv", 20_000))["r2"]
    assert printed == pytest.approx(tested, abs=0.04)
    assert tested == pytest.approx(0 if shuffled else 0.77, abs=0.03)


def test_groups_stay_apart_and_weights_count(cli, rng):
    person = rng.integers(0, 300, ROWS)
    marks = rng.normal(size=(3, 300))[:, person]
    pd.DataFrame({"person": person, "a": marks[0], "b": marks[1], "y": marks[2]}).to_csv(
        "t.csv", index=False
    )
    assert cli.train("t.csv", *SMALL, "--group", "person", recipe="fast")["validation"]["r2"] < 0.1
    weight = rng.integers(0, 2, ROWS)
    pd.DataFrame({"a": marks[0], "w": weight, "y": marks[0] + 9.5 * (1 - weight)}).to_csv(
        "t.csv", index=False
    )
    cli.train("t.csv", *SMALL, "--sample-weight", "w", recipe="fast")
    assert np.abs(cli.numbers("t.csv") - marks[0]).mean() < 0.1


def test_a_streamed_run_resumes_exactly(cli, rng):
    smooth(rng, ROWS).to_csv("t.csv", index=False)
    words = ["t.csv", *SMALL, "--layers", 8]
    cli.train(*words, "--epochs", 3, recipe="plain")
    whole = Path("m.saltus").read_bytes()
    cli.train(*words, "--epochs", 1, "--checkpoint", "c", recipe="plain")
    cli.train(*words, "--epochs", 3, "--resume", "c", recipe="plain")
    assert Path("m.saltus").read_bytes() == whole


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_copy_on_disk_is_never_left_behind(cli, rng, ending):
    wide(rng, ROWS).to_csv("t.csv", index=False)
    scratch = Path("scratch").absolute()
    scratch.mkdir()
    command = [cli.path, "train", "t.csv", "--target", "y", *SMALL, "--recipe", "plain"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}) as run:
        while f"{scratch}/" not in subprocess.getoutput(f"ls -l /proc/{run.pid}/fd"):
            assert run.poll() is None
        time.sleep(0.05)
        run.send_signal(ending)
    assert (run.returncode, list(scratch.iterdir())) == (-ending, [])


def test_no_room_for_the_copy_and_a_bad_size_are_clear_errors(cli, rng):
    wide(rng, ROWS).to_csv("t.csv", index=False)
    words = ["train", "t.csv", "--target", "y", "--recipe", "plain", "--memory"]
    message = cli.error(
        *words, "50MB", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))
    )
    assert "cannot keep a copy of the rows" in message
    assert "TMPDIR" in message
    assert "such as 500MB" in cli.error(*words, "plenty", status=2)
    assert "50MB or more" in cli.error(*words, 500, status=2)


def test_a_model_goes_on_with_new_rows_that_are_sorted(cli, rng):
    smooth(rng, 3000).to_csv("t.csv", index=False)
    cli.train("t.csv", recipe="fast")
    moved = smooth(rng, 20_000)
    moved.assign(y=moved.y + moved.d).sort_values("y").to_csv("new.csv", index=False)
    assert cli.json("evaluate", "m.saltus", "new.csv")["r2"] < 0.65
    words = ["train", "new.csv", "--continue", "m.saltus", "-o", "m.saltus"]
    assert cli.json(*words, "--epochs", 6, "--learning-rate", 0.05)["rows"] == 20_000
    assert cli.json("evaluate", "m.saltus", "new.csv")["r2"] > 0.85
    assert "20000 rows" in cli.run(*words, "--target", "y").stdout
    assert "--layers cannot be given" in cli.error(*words, "--layers", 3, status=2)
