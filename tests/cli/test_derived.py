"""Text, codes, arithmetic and series, which the tuned recipes find with no option given."""

import subprocess
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from safetensors.numpy import load_file

import saltus

WORDS = {
    "latin": ([f"w{i}rd" for i in range(300)], " ", "Splendid", "awful"),
    "list": ([f"Genre{i}" for i in range(30)], "|", "Drama", "Horror"),
    "cyrillic": ([f"слово{i}" for i in range(300)], ", ", "Хорошо", "плохо"),
    "chinese": ([chr(0x4E00 + i) for i in range(300)], "", "好", "糟"),
}


def reviews(rng, rows, script="latin"):
    filler, gap, good, bad = WORDS[script]
    y = rng.integers(0, 2, rows)
    cells = [gap.join(rng.permutation([*rng.choice(filler, 6), [bad, good][v]])) for v in y]
    return cells, y


def self_test(cli):
    cli.run("export", "m.saltus", "-o", "m.h")
    flags = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-DSALTUS_SELF_TEST"]
    subprocess.run(["gcc", "-xc", *flags, "m.h", "-lm"], check=True)
    subprocess.run("./a.out", check=True)


@pytest.mark.parametrize("script", WORDS)
def test_text_alone_is_an_input_in_any_script_and_in_c(cli, write, rng, script):
    cells, y = reviews(rng, 600, script)
    summary = cli.train(write(note=cells, y=y), recipe="fast")
    assert summary["derived"] == ["words of note"]
    cells, y = reviews(rng, 40, script)
    cells[-2:] = ["NA", cells[0].upper() + " pad" * 2000]
    got = cli.numbers(write("new.csv", note=cells, y=y), column="p_1")
    assert ((got > 0.5) == y)[:-2].all()
    self_test(cli)
    calls = "".join(
        f'in.note = "{cell}"; m_predict(&in, &out); printf("%g ", out.probabilities[1]);'
        for cell in cells
    )
    Path("main.c").write_text(
        f'#include <stdio.h>\n#include "m.h"\nint main() {{ m_input in; m_output out; {calls} }}'
    )
    subprocess.run(["gcc", "main.c", "-lm"], check=True)
    from_c = np.array(subprocess.check_output("./a.out").split(), float)
    np.testing.assert_allclose(from_c, got, atol=1e-4)
    assert "--category note" in cli.error("export", "m.saltus", "-o", "m.onnx")


def test_text_that_tells_nothing_is_used_only_on_request(cli, write, rng, x):
    write(note=reviews(rng, 400)[0], x=x, y=x)
    assert cli.train("t.csv")["derived"] == []
    assert "words of note" in cli.train("t.csv", "--text", "note")["derived"]
    assert "not an input that holds text" in cli.error(
        "train", "t.csv", "--target", "y", "--text", "x", status=2
    )


def test_words_are_credited_to_their_column(cli, write, rng, x):
    cells, y = reviews(rng, 400)
    cli.train(write(note=cells, x=x, y=y))
    report = cli.json("inspect", "m.saltus", "t.csv")
    assert report["importance"][0]["name"] == "note"
    assert "words of note" in report["inputs"]
    assert "words of note" in cli.json("explain", "m.saltus", "t.csv")["inputs"]
    assert cli.json("describe", "t.csv")["columns"][0]["detail"].startswith("text")


def coded(rng, rows):
    """The target depends on a pair of codes, one of them a number, and on a difference."""
    shop, item = rng.integers(0, 30, (2, rows))
    a = rng.uniform(0, 1000, rows).round(2)
    b = (a + rng.normal(size=rows)).round(2)
    y = np.random.default_rng(1).normal(size=(30, 30))[shop, item] + (b > a)
    rare = [f"r{i}" for i in rng.integers(0, rows // 3, rows)]
    columns = {"shop": [f"s{i}" for i in shop], "item": item * 7 - 50.0, "a": a, "b": b}
    return pd.DataFrame(columns | {"rare": rare}), y


def test_combinations_and_arithmetic_are_found_and_exported(cli, rng):
    frame, y = coded(rng, 8000)
    frame.assign(y=y).to_csv("t.csv", index=False)
    summary = cli.train("t.csv")
    assert {"mean by item and shop", "mean by shop and item"} & set(summary["derived"])
    assert summary["validation"]["r2"] > 0.85
    frame, y = coded(rng, 500)
    assert saltus.load("m.saltus").score(frame, y) > 0.85
    frame.loc[:3, ["item", "a", "b"]] = [[np.nan, 1, 0], [-0.5, 0, 0], [1e30, np.nan, 1], [6, 0, 1]]
    frame.loc[:1, "shop"] = ["", "elsewhere"]
    frame.to_csv("new.csv", index=False)
    cli.run("export", "m.saltus", "-o", "m.onnx")
    exported = onnxruntime.InferenceSession("m.onnx").run(None, frame.to_dict("list"))[0]
    np.testing.assert_allclose(exported, cli.numbers("new.csv"), rtol=1e-4, atol=1e-4)
    self_test(cli)
    assert cli.train("t.csv", "--no-derive", "--epochs", 1)["derived"] == []


@pytest.mark.parametrize("words", ["", "--validation 0.3", "--members 3", "--validation 0"])
def test_shuffled_labels_score_as_a_constant_does(cli, rng, words):
    frame, y = coded(rng, 3000)
    frame.assign(note=reviews(rng, 3000)[0], y=rng.permutation(y)).to_csv("t.csv", index=False)
    summary = cli.train("t.csv", "--text", "note", *words.split())
    assert {"words of note", "mean by rare"} <= set(summary["derived"])
    assert summary["validation"]["r2"] < 0.01


def test_threads_do_not_change_a_model_with_derived_inputs(cli, rng):
    frame, y = coded(rng, 2000)
    cells, liked = reviews(rng, 2000)
    frame.assign(note=cells, y=y + liked).to_csv("t.csv", index=False)
    models = set()
    for threads in (1, 3):
        assert len(cli.train("t.csv", "--threads", threads)["derived"]) > 1
        models.add(Path("m.saltus").read_bytes())
    assert len(models) == 1


def test_noise_gets_a_short_run_and_a_smooth_target_a_long_one(cli, write, rng):
    a, b, noise = rng.normal(size=(3, 2000))
    noisy = cli.train(write(a=a, b=b, y=a + 3 * noise))
    smooth = cli.train(write(a=a, b=b, y=np.sin(3 * a) * np.cos(2 * b)))
    assert 2 * noisy["epochs"] < smooth["epochs"]


@pytest.mark.parametrize("order", ["forwards", "backwards", "shuffled"])
def test_a_series_is_judged_on_later_rows_and_learns_from_them(cli, write, rng, order):
    days = {"forwards": np.arange(1000), "backwards": np.arange(1000)[::-1]}.get(
        order, rng.permutation(1000)
    )
    kind = np.where((days >= 900) & (days % 2 == 0), "new", "old")
    write(day=np.datetime64("2020-01-01") + days, kind=kind, y=10.0 * (kind == "new"))
    summary = cli.train("t.csv", "--task", "regression", *["--time", "day"] * (order == "shuffled"))
    assert summary["options"]["time"] == "day"
    assert summary["validation"]["rmse"] > 4
    assert cli.numbers(write(day=["2022-10-01"], kind=["new"]))[0] == pytest.approx(10, abs=1)


def test_a_trend_goes_on_past_the_last_date(cli, write, rng):
    days = np.arange(1200)
    dates = np.datetime64("2020-01-01") + days
    cli.train(write(day=dates[:1000], y=days[:1000] + rng.normal(0, 10, 1000)))
    assert 1080 < cli.numbers(write(day=dates[-1:]))[0] < 1250


@pytest.mark.parametrize("recipe", ["fast", "standard"])
def test_with_no_rows_held_out_a_noisy_table_is_not_overfitted(cli, write, rng, recipe):
    def noisy(name):
        columns = {f"x{i}": rng.normal(size=1500) for i in range(12)}
        return write(name, **columns, y=columns["x0"] + 2 * rng.normal(size=1500))

    cli.train(noisy("t.csv"), "--validation", 0, recipe=recipe)
    assert cli.json("evaluate", "m.saltus", noisy("new.csv"))["r2"] > 0.12


def test_a_run_that_has_turned_is_ended(cli, write, rng):
    columns = {f"x{i}": rng.normal(size=600) for i in range(20)}
    summary = cli.train(write(**columns, y=rng.normal(size=600)), recipe="fast")
    assert summary["ending"] == "patience"
    assert summary["best_epoch"] < summary["epochs"] < summary["options"]["epochs"]


def test_patience_ends_a_series_too(cli, write, rng):
    days = np.datetime64("2020-01-01") + np.arange(600)
    write(day=days, x=rng.normal(size=600), y=rng.normal(size=600))
    assert cli.train("t.csv", "--epochs", 100, "--patience", 3)["epochs"] < 50


def test_a_search_on_a_series_also_learns_from_the_latest_rows(cli, write):
    days = np.arange(400)
    kind = np.where((days >= 360) & (days % 2 == 0), "new", "old")
    write(day=np.datetime64("2020-01-01") + days, kind=kind, y=10.0 * (kind == "new"))
    cli.train("t.csv", "--task", "regression", "--trials", 3, "--epochs", 60, recipe="best")
    assert cli.numbers(write(day=["2021-02-05"], kind=["new"]))[0] == pytest.approx(10, abs=1.5)


def test_a_trial_without_the_derived_inputs_gives_them_no_weight(cli, rng):
    frame, y = coded(rng, 600)
    frame.assign(y=y).to_csv("t.csv", index=False)
    words = ["--trials", 12, "--members", 2, "--epochs", 6, "--layers", 8]
    for seed in range(10):
        winners = cli.train("t.csv", *words, "--seed", seed, recipe="best")["search"]["winners"]
        if not all(winner["derive"] for winner in winners):
            break
    weights = load_file("m.saltus")
    unused = [(weights[f"network{2 * w}.embedding.scale"] == 0).any() for w in range(len(winners))]
    assert any(unused)
    assert unused == [not winner["derive"] for winner in winners]


def test_text_that_is_asked_for_survives_a_time_limit(cli, write, rng):
    cells, y = reviews(rng, 400)
    write(note=cells, x=rng.normal(size=400), y=y)
    assert "words of note" in cli.train("t.csv", "--text", "note", "--time-limit", 1e-9)["derived"]
    assert "no time to look for derived" in cli.train("t.csv", "--time-limit", 1e-9)["warnings"][0]
